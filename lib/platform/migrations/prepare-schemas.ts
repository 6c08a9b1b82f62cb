// What must hold before the first migration can run, each with the statement that mends it.
import type pg from 'pg';
import { SetupError } from '@/lib/values/setup-error';
import { DEFAULT_SCHEMA } from '../database/database-url';
import { queueSchema } from '../database/queue-connection';

const FIRST_MIGRATION = '20270101000000_init';

async function checkEncoding(client: pg.Client): Promise<void> {
  const { rows } = await client.query<{ server_encoding: string }>('SHOW server_encoding');
  const encoding = rows[0]?.server_encoding;
  if (encoding === 'UTF8') return;
  throw new SetupError(
    `The database's encoding is ${encoding}, which cannot hold every event. ` +
      `Create one with: CREATE DATABASE postbode ENCODING 'UTF8' TEMPLATE template0`,
  );
}

interface Rights {
  exists: boolean;
  /** Null if the role has it. */
  missingGrant: string | null;
}

async function readRights(client: pg.Client, schema: string): Promise<Rights | undefined> {
  const { rows } = await client.query<Rights>(
    `SELECT own.oid IS NOT NULL AS exists, CASE
       WHEN own.oid IS NULL AND NOT has_database_privilege(current_database(), 'CREATE')
         THEN format('GRANT CREATE ON DATABASE %I TO %I;', current_database(), current_user)
       WHEN NOT (has_schema_privilege(own.oid, 'USAGE') AND has_schema_privilege(own.oid, 'CREATE'))
         THEN format('GRANT USAGE, CREATE ON SCHEMA %I TO %I;', own.nspname, current_user)
       END AS "missingGrant"
     FROM (SELECT) one LEFT JOIN pg_namespace own ON own.nspname = $1`,
    [schema],
  );
  return rows[0];
}

/** Creates the schemas that are missing, or names all the grants that this takes. */
export async function prepareSchemas(client: pg.Client, schema: string): Promise<void> {
  await checkEncoding(client);

  const absent: string[] = [];
  const grants = new Set<string>();
  for (const name of new Set([schema, queueSchema(schema)])) {
    const rights = await readRights(client, name);
    if (!rights?.exists) absent.push(name);
    if (rights?.missingGrant) grants.add(rights.missingGrant);
  }
  if (grants.size > 0) {
    const advice = "The role in DATABASE_URL may not create tables. As the database's owner, run:";
    throw new SetupError([advice, ...grants].join('\n'));
  }
  for (const name of absent) await client.query(`CREATE SCHEMA ${client.escapeIdentifier(name)}`);
}

/**
 * Version 0.1.0 ignored `?schema=`. An upgrade with the same URL must not start an empty
 * installation beside the data that it stored.
 */
export async function refuseToLeaveData(client: pg.Client, schema: string): Promise<void> {
  if (schema === DEFAULT_SCHEMA) return;
  const beside = await client.query(
    `SELECT FROM pg_tables
     WHERE schemaname = $1 AND tableowner = current_user AND tablename = '_prisma_migrations'
       AND to_regclass('_prisma_migrations') IS NULL`,
    [DEFAULT_SCHEMA],
  );
  if (beside.rowCount === 0) return;
  const atFirstVersion = await client.query(
    `SELECT FROM ${DEFAULT_SCHEMA}._prisma_migrations HAVING max(migration_name) = $1`,
    [FIRST_MIGRATION],
  );
  if (atFirstVersion.rowCount === 0) return;
  throw new SetupError(
    `An earlier Postbode keeps its data in the schema ${DEFAULT_SCHEMA}, whatever its URL said. ` +
      'To go on with that data, take the schema out of DATABASE_URL. To start a second ' +
      'installation beside it, upgrade that one first.',
  );
}
