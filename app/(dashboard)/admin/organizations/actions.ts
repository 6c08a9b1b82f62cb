'use server';

import { runAction } from '@/app/_server/run-action';
import type { ActionResult } from '@/components/data/action-result';
import type { OrganizationRef } from '@/lib/values/vocabulary';
import { deleteOrganization } from '@/lib/organizations/delete-organization';
import { putOrganization, type PutOrganizationResult } from '@/lib/organizations/put-organization';

type Saved = Promise<ActionResult<PutOrganizationResult>>;

export async function createOrganizationAction(ref: OrganizationRef, input: unknown): Saved {
  return runAction((ctx, actor) => putOrganization(ctx, actor, ref, input, { mustBeNew: true }));
}

export async function updateOrganizationAction(ref: OrganizationRef, input: unknown): Saved {
  return runAction((ctx, actor) => putOrganization(ctx, actor, ref, input));
}

export async function deleteOrganizationAction(ref: OrganizationRef): Promise<ActionResult<void>> {
  return runAction((ctx, actor) => deleteOrganization(ctx, actor, ref));
}
