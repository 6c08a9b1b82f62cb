// What the benchmark asks of PostgreSQL directly, because the API has no way or too slow a way.
import type pg from 'pg';
import { withConnection } from '@/lib/platform/database/with-connection';
import { parentOf } from './process-usage';

export async function runSql(url: string, sql: string): Promise<void> {
  await withConnection(url, (client) => client.query(sql));
}

async function readValue(client: pg.Client, text: string, values: unknown[] = []): Promise<string> {
  const { rows } = await client.query<unknown[]>({ text, values, rowMode: 'array' });
  return String(rows[0]?.[0]);
}

async function readNumber(url: string, sql: string): Promise<number> {
  return Number(await withConnection(url, (client) => readValue(client, sql)));
}

export function describeServer(url: string): Promise<{ version: string; pid: number }> {
  return withConnection(url, async (client) => ({
    version: await readValue(client, 'SHOW server_version'),
    pid: parentOf(Number(await readValue(client, 'SELECT pg_backend_pid()'))),
  }));
}

/** The size of all tables and their indexes, after a plain VACUUM. */
export async function diskBytes(url: string): Promise<number> {
  await runSql(url, 'VACUUM');
  return readNumber(url, 'SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables');
}

/** How many bytes of write-ahead log the server has written in its life. */
export function logBytes(url: string): Promise<number> {
  return readNumber(url, "SELECT pg_current_wal_insert_lsn() - '0/0'");
}

export function countPending(url: string): Promise<number> {
  return readNumber(url, "SELECT count(*) FROM deliveries WHERE status = 'pending'");
}

export function countEvents(url: string): Promise<number> {
  return readNumber(url, 'SELECT count(*) FROM events');
}

export async function hasEventsBefore(url: string, eventId: string): Promise<boolean> {
  const sql = 'SELECT max(id) IS NOT NULL FROM events WHERE id < $1';
  return (await withConnection(url, (client) => readValue(client, sql, [eventId]))) === 'true';
}

/** Copies the rows that have this value in this column, once for each set of changed columns. */
async function copyRows(
  client: pg.Client,
  table: string,
  [column, value]: [string, string],
  changes: object[],
): Promise<void> {
  const columns = await readValue(
    client,
    `SELECT string_agg(quote_ident(attname), ', ') FROM pg_attribute
     WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
       AND pg_get_serial_sequence($1::regclass::text, attname) IS NULL`,
    [table],
  );
  await client.query(
    `INSERT INTO ${table} (${columns})
     SELECT ${columns} FROM (
       SELECT copy.* FROM ${table} original, jsonb_array_elements($1) change,
         jsonb_populate_record(original, change) copy
       WHERE original.${column} = $2
     ) copies`,
    [JSON.stringify(changes), value],
  );
  await client.query(`ANALYZE ${table}`);
}

export interface EndpointCopy {
  id: string;
  organization: string;
  urlEncrypted: string;
  urlOrigin: string;
}

/**
 * Copies a new endpoint with its organization and its secret. Making 10,000 through the API would
 * take minutes. Tables and columns are read from the catalog, so that a copy is always whole.
 */
export function copyEndpoint(
  url: string,
  original: { id: string; organization: string },
  copies: EndpointCopy[],
): Promise<void> {
  const names = new Set(copies.map(({ organization }) => organization));
  names.delete(original.organization);
  const organizations = [...names].map((name) => ({ external_id: name, name }));

  return withConnection(url, async (client) => {
    await copyRows(client, 'organizations', ['external_id', original.organization], organizations);
    const { rows } = await client.query<{ external_id: string; id: number }>(
      'SELECT external_id, id FROM organizations',
    );
    const ids = new Map(rows.map((row) => [row.external_id, row.id]));
    const owned = copies.map(({ id, organization }) => ({
      endpoint_id: id,
      organization_id: ids.get(organization),
    }));
    const endpoints = copies.map(({ id, urlEncrypted, urlOrigin }, index) => ({
      ...owned[index],
      id,
      url_encrypted: urlEncrypted,
      url_origin: urlOrigin,
    }));
    await copyRows(client, 'endpoints', ['id', original.id], endpoints);

    const dependents = await client.query<{ name: string }>(
      `SELECT conrelid::regclass AS name FROM pg_constraint
       WHERE confrelid = 'endpoints'::regclass
         AND pg_get_constraintdef(oid) LIKE '%endpoint_id%'`,
    );
    for (const { name } of dependents.rows) {
      await copyRows(client, name, ['endpoint_id', original.id], owned);
    }
  });
}
