import { PrismaPg } from '@prisma/adapter-pg';
import { $Enums, Prisma, PrismaClient } from '@/prisma/generated/client';
import type pg from 'pg';
import { MINUTE } from '@/lib/values/time';

export { $Enums as enums, Prisma };
export type * as Row from '@/prisma/generated/client';
export type Database = PrismaClient;
/** The database, or a transaction on it. */
export type Queryable = Prisma.TransactionClient;

/** What Prisma and the prepared database have in common. */
export interface RawSql {
  $queryRaw<Rows>(strings: TemplateStringsArray, ...values: unknown[]): Promise<Rows>;
  $executeRaw(strings: TemplateStringsArray, ...values: unknown[]): Promise<number>;
}

export const LONGEST_WORK_MS = MINUTE;

export function createDatabase(pool: pg.Pool, schema: string): Database {
  return new PrismaClient({
    adapter: new PrismaPg(pool, { schema }),
    errorFormat: 'minimal',
    transactionOptions: { maxWait: 10_000, timeout: LONGEST_WORK_MS },
  });
}
