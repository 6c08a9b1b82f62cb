// A user is an address that has a role somewhere. With its last role, it is forgotten.
import type { Queryable, Row } from '@/lib/platform/database/database';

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

/** Takes the sessions and unused links along. */
export async function forgetIfRoleless(tx: Queryable, id: string): Promise<void> {
  // Locked first, so that the deletion sees a role that was being given elsewhere.
  await tx.$executeRaw`SELECT FROM users WHERE id = ${id}::uuid FOR UPDATE`;
  await tx.user.deleteMany({ where: { id, staffRole: null, memberships: { none: {} } } });
}
