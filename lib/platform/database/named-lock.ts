import { Prisma, type RawSql } from './database';

/** Advisory locks belong to the database, so the key includes the installation's schema. */
export function lockKey(name: string): Prisma.Sql {
  return Prisma.sql`hashtextextended(current_schema() || ' ' || ${name}, 0)`;
}

/** Waits for the lock of that name, and holds it until the transaction ends. */
export async function lockByName(tx: RawSql, name: string): Promise<void> {
  await tx.$executeRaw`SELECT pg_advisory_xact_lock(${lockKey(name)})`;
}
