import type { Actor } from '@/lib/domain/actor';
import type { OrganizationRef } from '@/lib/domain/vocabulary';
import { lockOrganization } from '../access/lock-organization';
import { reachOrganization } from '../access/reach';
import { recordChange } from '../audit/record-change';
import type { Context } from '../context';
import { findMembership, keepLastOwner } from './membership';
import { forgetIfRoleless } from './users';

export async function removeMember(
  ctx: Context,
  actor: Actor,
  ref: OrganizationRef,
  email: string,
): Promise<void> {
  const { id: organizationId } = await reachOrganization(ctx, actor, ref, 'manage_members');

  await ctx.db.$transaction(async (tx) => {
    await lockOrganization(tx, organizationId);
    const membership = await findMembership(tx, organizationId, email);
    await keepLastOwner(tx, membership);

    await tx.membership.deleteMany({ where: { organizationId, userId: membership.userId } });
    await forgetIfRoleless(tx, membership.userId);
    await recordChange(tx, actor, {
      at: ctx.clock.now(),
      organizationId,
      action: 'member_removed',
      details: { email: membership.user.email },
    });
  });
}
