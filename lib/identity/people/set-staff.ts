import { z } from 'zod';
import type { Actor } from '@/lib/access/actor';
import { emailInput } from '@/lib/values/email';
import { parseInput } from '@/lib/values/parse-input';
import { authorize } from '@/lib/access/permissions';
import { staffRoles } from '@/lib/values/vocabulary';
import type { Context } from '@/lib/context';
import { giveStaffRole, lockStaff } from './staff-role';

export const staffInput = z.strictObject({ email: emailInput, role: z.enum(staffRoles) });

/** Adds someone to the staff, or changes their role in it. */
export async function setStaff(ctx: Context, actor: Actor, input: unknown): Promise<void> {
  authorize(actor, 'manage_installation');
  const { email, role } = parseInput(staffInput, input);

  await ctx.db.$transaction(async (tx) => {
    await lockStaff(tx);
    await giveStaffRole(tx, actor, { email, role, at: ctx.clock.now() });
  });
}
