// A user is an address that has a role somewhere. With its last role, it is forgotten.
import type { Queryable, Row } from '@/lib/platform/database/database';
import { jsonRows } from '@/lib/platform/database/json-rows';
import { newUuid } from '@/lib/values/ids';

export function findKnownUser(db: Queryable, email: string): Promise<Row.User | null> {
  return db.user.findUnique({
    where: { email, OR: [{ staffRole: { not: null } }, { memberships: { some: {} } }] },
  });
}

/** Finds or makes the user, and locks it, so that it is not forgotten while it gets a role. */
export function holdUser(tx: Queryable, email: string, at: Date): Promise<Row.User> {
  // With something to update, an upsert is one atomic statement.
  return tx.user.upsert({ where: { email }, create: { email, createdAt: at }, update: { email } });
}

/** The same for many, in one order, so that two calls cannot each wait for a user of the other. */
export function holdUsers(
  tx: Queryable,
  emails: string[],
  at: Date,
): Promise<Pick<Row.User, 'id' | 'email'>[]> {
  const wanted = [...new Set(emails)].map((email) => ({ id: newUuid(at), email }));
  return tx.$queryRaw<{ id: string; email: string }[]>`
    INSERT INTO users (id, email, created_at)
    SELECT id, email, ${at}::timestamptz FROM ${jsonRows(wanted, { id: 'uuid', email: 'text' })} wanted
    ORDER BY email COLLATE "C"
    ON CONFLICT (email) DO UPDATE SET email = excluded.email
    RETURNING id, email`;
}

/** Takes the sessions and unused links along. */
export async function forgetIfRoleless(tx: Queryable, id: string): Promise<void> {
  // Locked first, so that the deletion sees a role that was being given elsewhere.
  await tx.$executeRaw`SELECT FROM users WHERE id = ${id}::uuid FOR UPDATE`;
  await tx.user.deleteMany({ where: { id, staffRole: null, memberships: { none: {} } } });
}
