import { z } from 'zod';
import type { Actor } from '@/lib/domain/actor';
import { emailInput } from '@/lib/domain/email';
import { parseInput } from '@/lib/domain/parse-input';
import { memberRoles, type OrganizationRef } from '@/lib/domain/vocabulary';
import { lockOrganization } from '../access/lock-organization';
import { reachOrganization } from '../access/reach';
import { recordChange } from '../audit/record-change';
import type { Context } from '../context';
import { findMembership, keepLastOwner } from './membership';

export const memberRoleInput = z.strictObject({ email: emailInput, role: z.enum(memberRoles) });

export async function changeMemberRole(
  ctx: Context,
  actor: Actor,
  ref: OrganizationRef,
  input: unknown,
): Promise<void> {
  const { id: organizationId } = await reachOrganization(ctx, actor, ref, 'manage_members');
  const { email, role } = parseInput(memberRoleInput, input);

  await ctx.db.$transaction(async (tx) => {
    await lockOrganization(tx, organizationId);
    const membership = await findMembership(tx, organizationId, email);
    if (membership.role === role) return;
    await keepLastOwner(tx, membership);

    await tx.membership.updateMany({
      where: { organizationId, userId: membership.userId },
      data: { role },
    });
    await recordChange(tx, actor, {
      at: ctx.clock.now(),
      organizationId,
      action: 'member_role_changed',
      details: { email, role },
    });
  });
}
