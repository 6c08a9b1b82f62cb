// For the few statements that every event passes through. Through Prisma each would be planned
// anew, and its parameters and rows converted twice: together more than running it costs.
import { hash } from 'node:crypto';
import type pg from 'pg';
import { errorCode } from '../read-error';
import { Prisma, type RawSql } from './database';

/** A plan that was made for an empty table must not outlive it, and statistics come too late. */
const PLAN_LIFETIME_MS = 2000;

/** Statements that are started together travel together, and run in the order of their starts. */
export interface PreparedTransaction extends RawSql {
  /** Commits now instead of at the end, to share a round trip with the last statement. */
  $commit(): Promise<void>;
}

export interface PreparedDatabase extends RawSql {
  $transaction<Result>(work: (tx: PreparedTransaction) => Promise<Result>): Promise<Result>;
}

type Run = (statement: pg.QueryConfig) => Promise<pg.QueryResult>;

export function isLockTimeout(error: unknown): boolean {
  return errorCode(error) === '55P03';
}

const namesByText = new Map<string, string>();

/** Each connection keeps every text that it has seen, so no value may be part of one. */
function toStatement(strings: TemplateStringsArray, parts: unknown[]): pg.QueryConfig {
  const { text, values } = Prisma.sql(strings, ...parts);
  const name = namesByText.get(text) ?? hash('sha1', text);
  namesByText.set(text, name);
  return { name, text, values };
}

function toRawSql(run: Run): RawSql {
  return {
    async $queryRaw<Rows>(strings: TemplateStringsArray, ...parts: unknown[]) {
      return (await run(toStatement(strings, parts))).rows as Rows;
    },
    async $executeRaw(strings, ...parts) {
      return (await run(toStatement(strings, parts))).rowCount ?? 0;
    },
  };
}

/** BEGIN travels with the first statements, which node-postgres would each write on their own. */
async function transact<Result>(
  client: pg.PoolClient,
  work: (tx: PreparedTransaction) => Promise<Result>,
): Promise<Result> {
  const { stream } = client.connection;
  let firstError: unknown;
  function send(statement: pg.QueryConfig): Promise<pg.QueryResult> {
    stream.cork();
    process.nextTick(() => stream.uncork());
    // Those sent behind a failed statement fail too, with an error that would hide the cause.
    return client.query(statement).catch((error: unknown) => {
      firstError ??= error;
      throw firstError;
    });
  }

  let committing: Promise<pg.QueryResult> | undefined;
  async function commit(): Promise<void> {
    committing ??= send({ text: 'COMMIT' });
    // After a statement that failed, PostgreSQL answers a COMMIT with ROLLBACK and no error.
    if ((await committing).command !== 'COMMIT')
      throw new Error('The transaction was rolled back.');
  }

  const [, result] = await Promise.all([
    send({ text: 'BEGIN' }),
    work({ ...toRawSql(send), $commit: commit }),
  ]);
  await commit();
  return result;
}

export function createPreparedDatabase(pool: pg.Pool): PreparedDatabase {
  const plannedAt = new WeakMap<pg.PoolClient, number>();

  /** After an error the connection is closed, which also rolls back, unless it only met a lock. */
  async function withClient<Result>(
    use: (client: pg.PoolClient) => Promise<Result>,
  ): Promise<Result> {
    const client = await pool.connect();
    try {
      if (performance.now() - (plannedAt.get(client) ?? 0) > PLAN_LIFETIME_MS) {
        plannedAt.set(client, performance.now());
        await client.query('DISCARD PLANS');
      }
      const result = await use(client);
      client.release();
      return result;
    } catch (error) {
      const isSound =
        isLockTimeout(error) && (await client.query('ROLLBACK').then(Boolean, () => false));
      client.release(!isSound);
      throw error;
    }
  }

  return {
    ...toRawSql((statement) => withClient((client) => client.query(statement))),
    $transaction: (work) => withClient((client) => transact(client, work)),
  };
}
