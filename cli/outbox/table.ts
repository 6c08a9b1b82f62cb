// The table in the vendor's own database, and all that the relay does to it. Nothing is set for the
// session, so the relay also works through a transaction pooler.
import pg from 'pg';
import { promptly, type Connection } from '@/lib/platform/database/connection';
import { DEFAULT_SCHEMA } from '@/lib/platform/database/database-url';

export const OUTBOX_SQL = `-- Rows that are committed here are published by \`postbode outbox relay\`, which then removes them.
CREATE TABLE IF NOT EXISTS postbode_outbox (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  organization text NOT NULL,
  type text NOT NULL,
  -- Not jsonb, which would reorder members and rewrite numbers.
  data json NOT NULL,
  at timestamptz DEFAULT clock_timestamp(),
  idempotency_key text,
  -- Stands in for a missing idempotency_key, so that a row which is sent twice is one event.
  row_key uuid NOT NULL DEFAULT gen_random_uuid(),
  -- Why Postbode refused the row. Set it to NULL to have the row tried again.
  error text
);

CREATE INDEX IF NOT EXISTS postbode_outbox_unsent ON postbode_outbox (id) WHERE error IS NULL;
`;

/** The first key of the advisory lock; the second is the table. */
const RELAY_LOCK = 1886352244;
/** Longer than a request to Postbode may take. A frozen relay gives way to another after it. */
const LONGEST_TURN = '15s';

export interface OutboxRow {
  id: string;
  /** The event as JSON, with `data` as it was stored. */
  json: string;
}

export interface RefusedRow {
  id: string;
  error: string;
}

export class OutboxTable {
  private readonly name: string;

  /** Unless the URL names a schema, the table is found as the vendor's own INSERT finds it. */
  constructor(
    private readonly connection: Connection,
    schema: string,
  ) {
    const prefix = schema === DEFAULT_SCHEMA ? '' : `${pg.escapeIdentifier(schema)}.`;
    this.name = `${prefix}postbode_outbox`;
  }

  private query<Row extends object>(text: string, values: unknown[] = []): Promise<Row[]> {
    return this.connection.query<Row>(promptly(text, values)).then(({ rows }) => rows);
  }

  async hasRows(): Promise<boolean> {
    const sql = `SELECT id FROM ${this.name} WHERE error IS NULL ORDER BY id LIMIT 1`;
    return (await this.query(sql)).length > 0;
  }

  /**
   * Runs `work` in a transaction, unless another relay is in one. Taking turns keeps the rows in
   * their order, and locks none of them. After an error the connection must be closed.
   */
  async takeTurn<Result>(work: () => Promise<Result>): Promise<Result | null> {
    await this.query('BEGIN ISOLATION LEVEL READ COMMITTED');
    const [turn] = await this.query<{ isOurs: boolean }>(
      `SELECT pg_try_advisory_xact_lock($1, $2::regclass::int) AS "isOurs",
         set_config('idle_in_transaction_session_timeout', $3, true)`,
      [RELAY_LOCK, this.name, LONGEST_TURN],
    );
    const result = turn?.isOurs ? await work() : null;
    await this.query('COMMIT');
    return result;
  }

  /**
   * The oldest rows, and at least one. It always starts at the beginning: an id is given out before
   * its commit, so a cursor would skip a transaction that commits late.
   */
  read(limit: number, maxBytes: number): Promise<OutboxRow[]> {
    return this.query<OutboxRow>(
      `SELECT id::text, json
       FROM (
         SELECT id, json, sum(octet_length(json)) OVER (ORDER BY id) AS bytes
         FROM (
           SELECT id, json_build_object(
             'organization', organization, 'type', type, 'data', data, 'at', at,
             'idempotency_key', coalesce(idempotency_key, row_key::text))::text AS json
           FROM ${this.name} WHERE error IS NULL ORDER BY id LIMIT $1
         ) oldest
       ) sized
       WHERE bytes <= $2 OR bytes = octet_length(json)
       ORDER BY sized.id`,
      [limit, maxBytes],
    );
  }

  async settle(publishedIds: string[], refused: RefusedRow[]): Promise<void> {
    await this.query(
      `WITH published AS (DELETE FROM ${this.name} WHERE id = ANY($1::bigint[]))
       UPDATE ${this.name} outbox SET error = refused.error
       FROM json_to_recordset($2) AS refused (id bigint, error text)
       WHERE outbox.id = refused.id`,
      [publishedIds, JSON.stringify(refused)],
    );
  }
}
