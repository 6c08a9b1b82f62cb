'use server';

import { getLocale } from 'next-intl/server';
import { runAction } from '@/app/_server/run-action';
import type { ActionResult } from '@/components/data/action-result';
import type { ShownKey } from '@/components/keys/new-key-dialog';
import type { FromForm } from '@/lib/values/edit';
import type { OrganizationRef } from '@/lib/values/vocabulary';
import {
  changeMemberRole,
  createOrganizationKey,
  inviteMember,
  removeMember,
  resendInvitation,
} from '@/lib/identity';

type Done = Promise<ActionResult<void>>;

export async function inviteMemberAction(
  ref: OrganizationRef,
  input: object,
  form: FromForm,
): Done {
  const locale = await getLocale();
  return runAction((ctx, actor) => inviteMember(ctx, actor, ref, { ...input, locale }, form));
}

export async function resendInvitationAction(ref: OrganizationRef, email: string): Done {
  const locale = await getLocale();
  return runAction((ctx, actor) => resendInvitation(ctx, actor, ref, { email, locale }));
}

export async function changeRoleAction(ref: OrganizationRef, input: unknown, form: FromForm): Done {
  return runAction((ctx, actor) => changeMemberRole(ctx, actor, ref, input, form));
}

export async function removeMemberAction(ref: OrganizationRef, email: string): Done {
  return runAction((ctx, actor) => removeMember(ctx, actor, ref, email));
}

export async function createReadKeyAction(
  ref: OrganizationRef,
  input: unknown,
  form: FromForm,
): Promise<ActionResult<ShownKey>> {
  return runAction(async (ctx, actor) => {
    const { token } = await createOrganizationKey(ctx, actor, ref, input, form);
    const server = {
      type: 'http',
      url: `${ctx.config.publicUrl}/api/v1/mcp`,
      headers: { Authorization: `Bearer ${token}` },
    };
    return { token, usage: JSON.stringify({ mcpServers: { [ref.productId]: server } }, null, 2) };
  });
}
