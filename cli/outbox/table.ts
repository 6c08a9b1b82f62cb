// The table in the vendor's own database, and all that the relay does to it. Its lock and its
// settings last for one transaction, so the relay also works through a transaction pooler.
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

-- This also brings a table from an earlier release up to date.
ALTER TABLE postbode_outbox
  ADD COLUMN IF NOT EXISTS ordering_key text,
  ADD COLUMN IF NOT EXISTS channels text[];

CREATE INDEX IF NOT EXISTS postbode_outbox_unsent ON postbode_outbox (id) WHERE error IS NULL;
`;

/** The first key of the advisory lock; the second is the table. */
const RELAY_LOCK = 1886352244;
/** Longer than a request to Postbode may take. A frozen relay gives way to another after it. */
const LONGEST_TURN = '15s';

/** Postbode takes no larger request. Such a row is never read, as that could take too long. */
export const MAX_ROW_MIB = 8;

export interface OutboxRow {
  id: string;
  /** The event as JSON, with `data` as it was stored. Empty if the row is too large. */
  json: string;
}

export interface RefusedRow {
  id: string;
  error: string;
}

export class OutboxTable {
  constructor(private readonly connection: Connection) {}

  /** Unless the URL names a schema, the table is found as the vendor's own INSERT finds it. */
  async lookIn(schema: string): Promise<void> {
    if (schema === DEFAULT_SCHEMA) return;
    const sql = `SELECT set_config('search_path', quote_ident($1), false)`;
    await this.connection.query(promptly(sql, [schema]));
  }

  async hasRows(): Promise<boolean> {
    const sql = `SELECT id FROM postbode_outbox WHERE error IS NULL ORDER BY id LIMIT 1`;
    return (await this.connection.query(promptly(sql))).rowCount === 1;
  }

  /**
   * Runs `work` in a transaction, unless another relay is in one. Taking turns keeps the rows in
   * their order, and locks none of them. After an error the connection must be closed.
   */
  async takeTurn<Result>(work: () => Promise<Result>): Promise<Result | null> {
    await this.connection.query(promptly('BEGIN ISOLATION LEVEL READ COMMITTED'));
    const { rows } = await this.connection.query<{ isOurs: boolean; timeout: string }>(
      promptly(
        `SELECT pg_try_advisory_xact_lock($1, 'postbode_outbox'::regclass::int) AS "isOurs",
         set_config('idle_in_transaction_session_timeout', $2, true) AS timeout`,
        [RELAY_LOCK, LONGEST_TURN],
      ),
    );
    const result = rows[0]?.isOurs ? await work() : null;
    await this.connection.query(promptly('COMMIT'));
    return result;
  }

  /**
   * The oldest rows, and at least one. It always starts at the beginning: an id is given out before
   * its commit, so a cursor would skip a transaction that commits late. In a table from before
   * there were ordering keys or channels, such a name finds the null beside it. The stored
   * size of `data` is asked first, as that unpacks nothing.
   */
  async read(limit: number, maxBytes: number): Promise<OutboxRow[]> {
    const { rows } = await this.connection.query<OutboxRow>(
      promptly(
        `SELECT id::text, json
       FROM (
         SELECT id, json, sum(octet_length(json)) OVER (ORDER BY id) AS bytes
         FROM (SELECT NULL::text AS ordering_key, NULL::text[] AS channels) absent, LATERAL (
           SELECT id, CASE
             WHEN pg_column_size(data)::bigint + octet_length(organization) + octet_length(type)
               + coalesce(octet_length(idempotency_key), 0) + coalesce(octet_length(ordering_key), 0)
               + coalesce(pg_column_size(channels), 0) > $3::int THEN ''
             WHEN octet_length(data::text) > $3::int THEN ''
             ELSE json_build_object(
             'organization', organization, 'type', type, 'data', data, 'at', at,
             'ordering_key', ordering_key, 'channels', channels,
             'idempotency_key', coalesce(idempotency_key, row_key::text))::text END AS json
           FROM postbode_outbox WHERE error IS NULL ORDER BY id LIMIT $1
         ) oldest
       ) sized
       WHERE bytes <= $2 OR bytes = octet_length(json)
       ORDER BY sized.id`,
        [limit, maxBytes, MAX_ROW_MIB * 2 ** 20],
      ),
    );
    return rows;
  }

  async settle(publishedIds: string[], refused: RefusedRow[]): Promise<void> {
    await this.connection.query(
      promptly(
        `WITH published AS (DELETE FROM postbode_outbox WHERE id = ANY($1::bigint[]))
       UPDATE postbode_outbox outbox SET error = refused.error
       FROM json_to_recordset($2) AS refused (id bigint, error text)
       WHERE outbox.id = refused.id`,
        [publishedIds, JSON.stringify(refused)],
      ),
    );
  }
}
