import type { Actor } from '@/lib/access/actor';
import { notFound, Refusal } from '@/lib/values/refusal';
import type { StaffRole } from '@/lib/values/vocabulary';
import type { Queryable, Row } from '@/lib/platform/database/database';
import { lockByName } from '@/lib/platform/database/named-lock';
import { recordChange } from '@/lib/audit/record-change';
import { holdUser } from './users';

/** Changes to staff take turns, so two operators cannot each remove the other. */
export async function lockStaff(tx: Queryable): Promise<void> {
  await lockByName(tx, 'staff');
}

export async function hasOperator(db: Queryable): Promise<boolean> {
  return (await db.user.count({ where: { staffRole: 'operator' } })) > 0;
}

export async function findStaffMember(tx: Queryable, email: string): Promise<Row.User> {
  const user = await tx.user.findUnique({ where: { email, staffRole: { not: null } } });
  if (user === null) throw notFound('staff member');
  return user;
}

/** Call it, under `lockStaff`, before `user` loses their role. */
export async function keepLastOperator(tx: Queryable, user: Row.User): Promise<void> {
  if (user.staffRole !== 'operator') return;
  if ((await tx.user.count({ where: { staffRole: 'operator' } })) > 1) return;
  throw new Refusal('conflict', 'The last operator stays. Make someone else an operator first.', {
    reason: 'last_operator',
  });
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
