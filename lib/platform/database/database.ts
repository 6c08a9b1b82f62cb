import { PrismaPg } from '@prisma/adapter-pg';
import type pg from 'pg';
import { Prisma, PrismaClient } from '@/prisma/generated/client';
import type { Logger } from '../logger';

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

const LONGEST_WORK_MS = 60_000;

const sessionSettings = [
  'TimeZone=UTC',
  // Compiling a statement takes longer than running any of ours.
  'jit=off',
  // The tables grow faster than their statistics, and the default would have them scanned whole.
  'random_page_cost=1.1',
  // A frozen process must not keep its locks.
  'idle_in_transaction_session_timeout=10s',
];

export function connectionSettings(url: string, more: string[] = []): pg.ClientConfig {
  return {
    connectionString: url,
    application_name: 'postbode',
    options: [...sessionSettings, ...more].map((setting) => `-c ${setting}`).join(' '),
    connectionTimeoutMillis: 5000,
    // A database that has gone without a word would otherwise be waited for for hours.
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    query_timeout: LONGEST_WORK_MS,
  };
}

export function createDatabase(url: string, log: Logger): Database {
  const warn = (err: Error): void => log.warn({ err }, 'A database connection broke');
  const adapter = new PrismaPg(
    { ...connectionSettings(url), max: 8 },
    { onPoolError: warn, onConnectionError: warn },
  );
  return new PrismaClient({
    adapter,
    errorFormat: 'minimal',
    transactionOptions: { maxWait: 10_000, timeout: LONGEST_WORK_MS },
  });
}
