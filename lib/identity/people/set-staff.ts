import { z } from 'zod';
import type { Actor } from '@/lib/access/actor';
import { createOnce } from '@/lib/access/create-once';
import { refuseIfChangedMeanwhile, type FromForm } from '@/lib/values/edit';
import { Refusal } from '@/lib/values/refusal';
import { emailInput } from '@/lib/values/email';
import { parseInput } from '@/lib/values/parse-input';
import { authorize } from '@/lib/access/permissions';
import { staffRoles } from '@/lib/values/vocabulary';
import type { Context } from '@/lib/context';
import { findStaffMember, giveStaffRole, lockStaff } from './staff-role';

export const staffInput = z.strictObject({ email: emailInput, role: z.enum(staffRoles) });

export async function addStaff(
  ctx: Context,
  actor: Actor,
  input: unknown,
  { requestId }: FromForm = {},
): Promise<void> {
  authorize(actor, 'manage_installation');
  const { email, role } = parseInput(staffInput, input);

  await createOnce(ctx, { actor, requestId, about: ['staff', email, role] }, async (tx) => {
    await lockStaff(tx);
    if ((await tx.user.count({ where: { email, staffRole: { not: null } } })) > 0) {
      const details = { field: 'email', reason: 'already_staff' };
      throw new Refusal('conflict', 'This person is already on the staff.', details);
    }
    await giveStaffRole(tx, actor, { email, role, at: ctx.clock.now() });
  });
}

export async function changeStaffRole(
  ctx: Context,
  actor: Actor,
  input: unknown,
  form: FromForm = {},
): Promise<void> {
  authorize(actor, 'manage_installation');
  const { email, role } = parseInput(staffInput, input);

  await ctx.db.$transaction(async (tx) => {
    await lockStaff(tx);
    const user = await findStaffMember(tx, email);
    refuseIfChangedMeanwhile(form, { role: user.staffRole }, { role });
    await giveStaffRole(tx, actor, { email, role, at: ctx.clock.now() });
  });
}

/** Gives the role whatever they had before. It is for the command line, which shows no list. */
export async function setStaff(ctx: Context, actor: Actor, input: unknown): Promise<void> {
  authorize(actor, 'manage_installation');
  const { email, role } = parseInput(staffInput, input);

  await ctx.db.$transaction(async (tx) => {
    await lockStaff(tx);
    await giveStaffRole(tx, actor, { email, role, at: ctx.clock.now() });
  });
}
