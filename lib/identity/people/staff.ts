import { authorize, createOnce, type Actor } from '@/lib/access';
import { Refusal, notFound } from '@/lib/values/refusal';
import { staffRoles, type StaffRole } from '@/lib/values/vocabulary';
import type { Queryable, Row } from '@/lib/platform/database/database';
import { lockByName } from '@/lib/platform/database/named-lock';
import { recordChange } from '@/lib/audit';
import { forgetIfRoleless, holdUser } from './users';
import type { Context } from '@/lib/context';
import { z } from 'zod';
import { refuseIfChangedMeanwhile, type FromForm } from '@/lib/values/edit';
import { emailInput } from '@/lib/values/email';
import { parseInput } from '@/lib/values/parse-input';

/** Changes to staff take turns, so two operators cannot each remove the other. */
export async function lockStaff(tx: Queryable): Promise<void> {
  await lockByName(tx, 'staff');
}

export async function hasOperator(db: Queryable): Promise<boolean> {
  return (await db.user.count({ where: { staffRole: 'operator' } })) > 0;
}

async function findStaffMember(tx: Queryable, email: string): Promise<Row.User> {
  const user = await tx.user.findUnique({ where: { email, staffRole: { not: null } } });
  if (user === null) throw notFound('staff member');
  return user;
}

/** Call it, under `lockStaff`, before `user` loses their role. */
async function keepLastOperator(tx: Queryable, user: Row.User): Promise<void> {
  if (user.staffRole !== 'operator') return;
  if ((await tx.user.count({ where: { staffRole: 'operator' } })) > 1) return;
  throw new Refusal(
    'conflict',
    'There must be at least one operator. Make someone else an operator first.',
    {
      reason: 'last_operator',
    },
  );
}

/** The caller holds `lockStaff`. */
export async function giveStaffRole(
  tx: Queryable,
  actor: Actor,
  { email, role, at }: { email: string; role: StaffRole; at: Date },
): Promise<Row.User> {
  const user = await holdUser(tx, email, at);
  if (user.staffRole === role) return user;

  await keepLastOperator(tx, user);
  await recordChange(tx, actor, {
    at,
    organizationId: null,
    action: 'staff_set',
    details: { email, role, ...(user.staffRole && { oldRole: user.staffRole }) },
  });
  return tx.user.update({ where: { id: user.id }, data: { staffRole: role } });
}

export interface StaffView {
  email: string;
  role: StaffRole;
}

/** Operators first. */
export async function listStaff(ctx: Context, actor: Actor): Promise<StaffView[]> {
  authorize(actor, 'manage_installation');
  const users = await ctx.db.user.findMany({
    where: { staffRole: { not: null } },
    orderBy: [{ staffRole: 'desc' }, { email: 'asc' }],
  });
  return users.flatMap(({ email, staffRole }) =>
    staffRole === null ? [] : { email, role: staffRole },
  );
}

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
