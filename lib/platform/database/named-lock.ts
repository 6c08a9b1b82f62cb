import { Prisma, type RawSql } from './database';

/** Advisory locks belong to the database, so the key includes the installation's schema. */
export function lockKey(name: string | Prisma.Sql): Prisma.Sql {
  return Prisma.sql`hashtextextended(current_schema() || ' ' || ${name}, 0)`;
}

/** Waits for the lock of that name, and holds it until the transaction ends. */
export async function lockByName(tx: RawSql, name: string): Promise<void> {
  await tx.$executeRaw`SELECT pg_advisory_xact_lock(${lockKey(name)})`;
}

/** The same for several, in one order, so that two callers cannot each wait for the other. */
export async function lockByNames(tx: RawSql, names: string[]): Promise<void> {
  await tx.$executeRaw`
    SELECT pg_advisory_xact_lock(${lockKey(Prisma.sql`name`)})
    FROM unnest(${names.toSorted()}::text[]) AS name`;
}
