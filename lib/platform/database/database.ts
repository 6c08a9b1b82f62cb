import { PrismaPg } from '@prisma/adapter-pg';
import { Prisma, PrismaClient } from '@/prisma/generated/client';
import { LONGEST_WORK_MS, type Pools } from './pools';

export { Prisma };
export type * as Row from '@/prisma/generated/client';
export type Database = PrismaClient;
/** The database, or a transaction on it. */
export type Queryable = Prisma.TransactionClient;

/** What Prisma and the prepared database have in common. */
export interface RawSql {
  $queryRaw<Rows>(strings: TemplateStringsArray, ...values: unknown[]): Promise<Rows>;
  $executeRaw(strings: TemplateStringsArray, ...values: unknown[]): Promise<number>;
}

export function createDatabase({ general, schema }: Pools): Database {
  return new PrismaClient({
    adapter: new PrismaPg(general, { schema }),
    errorFormat: 'minimal',
    transactionOptions: { maxWait: 10_000, timeout: LONGEST_WORK_MS },
  });
}
