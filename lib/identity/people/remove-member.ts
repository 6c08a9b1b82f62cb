import type { Actor } from '@/lib/access/actor';
import { emailInput } from '@/lib/values/email';
import { notFound } from '@/lib/values/refusal';
import type { OrganizationRef } from '@/lib/values/vocabulary';
import { lockOrganization } from '@/lib/access/lock-organization';
import { reachOrganization } from '@/lib/access/reach';
import { recordChange } from '@/lib/audit/record-change';
import type { Context } from '@/lib/context';
import { deleteKey } from '../keys/manage-keys';
import { endPortalAccess } from '../sign-in/end-portal-access';
import { keepLastOwner } from './membership';
import { forgetIfRoleless } from './users';

/** Ends an address's role in the organization, with the keys that it made, and its portal access. */
export async function removeMember(
  ctx: Context,
  actor: Actor,
  ref: OrganizationRef,
  address: string,
): Promise<void> {
  const { id: organizationId } = await reachOrganization(ctx, actor, ref, 'manage_members');
  const { data: email } = emailInput.safeParse(address);
  if (email === undefined) throw notFound('member');

  await ctx.db.$transaction(async (tx) => {
    await lockOrganization(tx, organizationId);
    const at = ctx.clock.now();
    const change = { at, organizationId, details: { email } };

    const membership = await tx.membership.findFirst({
      where: { organizationId, user: { email } },
    });
    if (membership !== null) {
      await keepLastOwner(tx, membership);
      await tx.membership.deleteMany({ where: { organizationId, userId: membership.userId } });
      const madeByThem = { organizationId, memberId: membership.userId };
      for (const key of await tx.apiKey.findMany({ where: madeByThem })) {
        await deleteKey(ctx, tx, actor, key);
      }
      await forgetIfRoleless(tx, membership.userId);
      await recordChange(tx, actor, { ...change, action: 'member_removed' });
    }

    if (await endPortalAccess(tx, organizationId, email, at)) {
      await recordChange(tx, actor, { ...change, action: 'portal_access_ended' });
    } else if (membership === null) {
      throw notFound('member');
    }
  });
}
