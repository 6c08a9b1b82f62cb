// Prisma's own runner needs a native engine that is downloaded at install time. This one needs
// only pg, and shares the table and the lock with `prisma migrate`, so either can follow the other.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type pg from 'pg';
import { SetupError } from '@/lib/values/setup-error';
import { migrateQueue } from '../queue';
import { refuseTransactionPooler } from '../database/check-pooler';
import { DEFAULT_SCHEMA, readDatabaseUrl } from '../database/database-url';
import { withConnection } from '../database/with-connection';
import { readMigrations, type Migration } from './migration-files';
import { prepareSchemas, refuseToLeaveData } from './prepare-schemas';

const PRISMA_MIGRATE_LOCK = 72707369;

const CREATE_HISTORY_TABLE = `
  CREATE TABLE IF NOT EXISTS _prisma_migrations (
    id varchar(36) PRIMARY KEY,
    checksum varchar(64) NOT NULL,
    finished_at timestamptz,
    migration_name varchar(255) NOT NULL,
    logs text,
    rolled_back_at timestamptz,
    started_at timestamptz NOT NULL DEFAULT now(),
    applied_steps_count integer NOT NULL DEFAULT 0
  )`;

/** A migration of a newer Postbode is no obstacle: old processes still start during a deploy. */
export async function pendingMigrations(
  client: pg.ClientBase,
  migrations: Migration[] = readMigrations(),
): Promise<Migration[]> {
  const table = await client.query(`SELECT 1 WHERE to_regclass('_prisma_migrations') IS NOT NULL`);
  if (table.rowCount === 0) return migrations;

  const { rows } = await client.query<{ name: string; checksum: string }>(`
    SELECT migration_name AS name, checksum FROM _prisma_migrations
    WHERE finished_at IS NOT NULL AND rolled_back_at IS NULL`);
  const applied = new Map(rows.map((row) => [row.name, row.checksum]));

  const edited = migrations.find(
    ({ name, checksum }) => (applied.get(name) ?? checksum) !== checksum,
  );
  if (edited !== undefined) {
    throw new SetupError(
      `The migration ${edited.name} has changed since it was applied to this database. ` +
        'Restore the file, and put the change in a new migration.',
    );
  }
  return migrations.filter(({ name }) => !applied.has(name));
}

/** It polls, as a statement that waits would deadlock with the holder's CREATE INDEX CONCURRENTLY. */
async function waitForLock(client: pg.Client, schema: string): Promise<void> {
  const tryLock = `SELECT 1 WHERE pg_try_advisory_lock(coalesce($1, hashtextextended($2, 0)))`;
  const key = [schema === DEFAULT_SCHEMA ? PRISMA_MIGRATE_LOCK : null, `migrate ${schema}`];
  while ((await client.query(tryLock, key)).rowCount === 0) await sleep(100);
}

/** A failure ends the connection, and with it the transaction. */
async function apply(client: pg.Client, { name, sql, checksum }: Migration): Promise<void> {
  await client.query('BEGIN');
  await client.query(sql).catch((error: Error) => {
    throw new SetupError(`The migration ${name} failed, and changed nothing: ${error.message}`);
  });
  await client.query(
    `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
     VALUES ($1, $2, $3, clock_timestamp(), 1)`,
    [randomUUID(), checksum, name],
  );
  await client.query('COMMIT');
}

/** Returns the names of the migrations that it applied. Any number of runs may overlap. */
export async function migrate(url: string, migrations = readMigrations()): Promise<string[]> {
  const { schema } = readDatabaseUrl(url);
  await refuseTransactionPooler(url);
  return withConnection(url, async (client) => {
    // Some providers give a role a limit of seconds, which is meant for requests.
    await client.query('SET statement_timeout = 0');
    await waitForLock(client, schema);
    await refuseToLeaveData(client, schema);
    await prepareSchemas(client, schema);
    // The queue comes first, so that a database with no pending migration is ready for use.
    await migrateQueue(client, schema);
    await client.query(CREATE_HISTORY_TABLE);
    const pending = await pendingMigrations(client, migrations);
    for (const migration of pending) await apply(client, migration);
    return pending.map(({ name }) => name);
  });
}
