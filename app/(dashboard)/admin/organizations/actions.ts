'use server';

import { runAction } from '@/app/_server/run-action';
import type { ActionResult } from '@/components/data/action-result';
import type { OrganizationRef } from '@/lib/values/vocabulary';
import { createOrganization, deleteOrganization, updateOrganization } from '@/lib/organizations';
import type { FromForm } from '@/lib/values/edit';

type Done = Promise<ActionResult<void>>;

export async function createOrganizationAction(
  ref: OrganizationRef,
  input: unknown,
  form: FromForm,
): Done {
  return runAction((ctx, actor) => createOrganization(ctx, actor, ref, input, form));
}

export async function updateOrganizationAction(
  ref: OrganizationRef,
  changes: unknown,
  form: FromForm,
): Done {
  return runAction((ctx, actor) => updateOrganization(ctx, actor, ref, changes, form));
}

export async function deleteOrganizationAction(ref: OrganizationRef): Done {
  return runAction((ctx, actor) => deleteOrganization(ctx, actor, ref));
}
