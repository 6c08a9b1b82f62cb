import { z } from 'zod';
import type { Actor } from '@/lib/access/actor';
import { refuseIfChangedMeanwhile, type FromForm } from '@/lib/values/edit';
import { emailInput } from '@/lib/values/email';
import { parseInput } from '@/lib/values/parse-input';
import { memberRoles, type OrganizationRef } from '@/lib/values/vocabulary';
import { lockOrganization } from '@/lib/access/lock-organization';
import { reachOrganization } from '@/lib/access/reach';
import { recordChange } from '@/lib/audit/record-change';
import type { Context } from '@/lib/context';
import { findMembership, keepLastOwner } from './membership';

export const memberRoleInput = z.strictObject({ email: emailInput, role: z.enum(memberRoles) });

export async function changeMemberRole(
  ctx: Context,
  actor: Actor,
  ref: OrganizationRef,
  input: unknown,
  form: FromForm = {},
): Promise<void> {
  const { id: organizationId } = await reachOrganization(ctx, actor, ref, 'manage_members');
  const { email, role } = parseInput(memberRoleInput, input);

  await ctx.db.$transaction(async (tx) => {
    await lockOrganization(tx, organizationId);
    const membership = await findMembership(tx, organizationId, email);
    refuseIfChangedMeanwhile(form, { role: membership.role }, { role });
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
      details: { email, role, oldRole: membership.role },
    });
  });
}
