import type { Actor } from '@/lib/access/actor';
import { emailInput } from '@/lib/values/email';
import { authorize } from '@/lib/access/permissions';
import { notFound } from '@/lib/values/refusal';
import { recordChange } from '@/lib/audit/record-change';
import type { Context } from '@/lib/context';
import { findStaffMember, keepLastOperator, lockStaff } from './staff-role';
import { forgetIfRoleless } from './users';

export async function removeStaff(ctx: Context, actor: Actor, address: string): Promise<void> {
  authorize(actor, 'manage_installation');
  const { data: email } = emailInput.safeParse(address);
  if (email === undefined) throw notFound('staff member');

  await ctx.db.$transaction(async (tx) => {
    await lockStaff(tx);
    const user = await findStaffMember(tx, email);
    await keepLastOperator(tx, user);

    await tx.user.update({ where: { id: user.id }, data: { staffRole: null } });
    await forgetIfRoleless(tx, user.id);
    await recordChange(tx, actor, {
      at: ctx.clock.now(),
      organizationId: null,
      action: 'staff_removed',
      details: { email },
    });
  });
}
