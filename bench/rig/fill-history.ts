// The only file of the benchmark that knows in which tables deliveries are stored.
//
// It makes a history that is hard on its queries: half of it belongs to one organization, another
// has a deep backlog, a third only failures, and the rare values lie in the very oldest rows.
import type pg from 'pg';
import { BASE62 } from '@/lib/values/random-text';
import { addMs, DAY } from '@/lib/values/time';
import { withConnection } from '@/lib/platform/database/with-connection';
import type { Context } from '@/lib/context';
import { DATA_BYTES } from './sample-events';
import { runSql } from './sql';

export const ORGANIZATIONS = 1000;
export const RARE_TYPE = 'check.blocked';
const RARE_ROWS = 30;
export const SPAN_MS = 20 * DAY;

const FILLED_TABLES = ['events', 'pending_deliveries', 'ended_deliveries', 'stored_attempts'];

const organizations = `
  INSERT INTO organizations (product_id, external_id, name, plan, created_at)
  SELECT 'kennmarq', 'history-' || n, 'History ' || n, 'standard', now()
  FROM generate_series(0, ${ORGANIZATIONS - 1}) n;

  CREATE TEMP TABLE owners AS
  SELECT substr(external_id, 9)::int AS number, id AS organization_id,
    gen_random_uuid() AS endpoint_id
  FROM organizations WHERE external_id LIKE 'history-%';

  INSERT INTO endpoints (id, organization_id, environment, url_encrypted, url_origin, mode,
    event_types, header_names, created_at)
  SELECT endpoint_id, organization_id, 'live', '', 'https://hooks.example.com', 'event',
    '{}', '{}', now()
  FROM owners;

  INSERT INTO lanes (endpoint_id) SELECT endpoint_id FROM owners`;

function samples(rows: number, start: Date): string {
  const timeDigits = [7, 6, 5, 4, 3, 2, 1, 0]
    .map((place) => `substr('${BASE62}', (ms / ${62 ** place} % 62)::int + 1, 1)`)
    .join(' || ');
  return `
    CREATE TEMP TABLE samples AS
    SELECT n, organization_id, endpoint_id, to_timestamp(ms / 1000.0) AS at,
      'evt_' || ${timeDigits} || lpad(n::text, 14, '0') AS event_id,
      (lpad(to_hex(ms), 12, '0') || '70008000' || lpad(to_hex(n), 12, '0'))::uuid AS delivery_id,
      CASE WHEN n <= ${RARE_ROWS} THEN '${RARE_TYPE}'
        WHEN n % 7 = 0 THEN 'mark.failed' ELSE 'mark.completed' END AS type,
      CASE WHEN number = 1 THEN 'pending' WHEN number = 2 OR n <= ${RARE_ROWS} THEN 'failed'
        ELSE 'delivered' END::delivery_status AS status
    FROM generate_series(1, ${rows}) n
    CROSS JOIN LATERAL (SELECT ${start.getTime()} + n::bigint * ${SPAN_MS} / ${rows} AS ms) times
    JOIN owners ON number = CASE
      WHEN n % 2 = 0 THEN 0
      WHEN n % 4 = 1 AND n < ${rows / 2} THEN 1 + n / 4 % 2
      ELSE 3 + n / 4 % ${ORGANIZATIONS - 3} END
    ORDER BY n`;
}

const history = `
  INSERT INTO events (id, organization_id, environment, type, at, received_at, data, refs,
    idempotency_key)
  SELECT event_id, organization_id, 'live', type, at, at,
    '{"mark_id":"mark_' || n || '","manifest":"' || repeat(md5(n::text), 14) || '"}',
    ARRAY['mark_' || n], CASE WHEN n % 10 = 0 THEN 'key_' || n END
  FROM samples;

  INSERT INTO pending_deliveries (id, organization_id, endpoint_id, kind, type, event_id, line,
    attempt_count, failures, bytes, due_at, created_at)
  SELECT delivery_id, organization_id, endpoint_id, 'event', type, event_id, 'retry',
    1, 1, ${DATA_BYTES}, at, at
  FROM samples WHERE status = 'pending';

  INSERT INTO ended_deliveries (id, organization_id, endpoint_id, kind, type, event_id, status,
    attempt_count, created_at, ended_at, attempt_started_at, attempt_duration_ms, attempt_status,
    attempt_extra)
  SELECT delivery_id, organization_id, endpoint_id, 'event', type, event_id, status, 1, at, at,
    success.*
  FROM samples LEFT JOIN LATERAL (SELECT at, 40, 200, false) success(started_at)
    ON status = 'delivered'
  WHERE status <> 'pending';

  INSERT INTO stored_attempts (delivery_id, organization_id, number, started_at, duration_ms,
    status, cause)
  SELECT delivery_id, organization_id, 1, at, 40, 500, 'status'
  FROM samples WHERE status <> 'delivered';

  INSERT INTO attempt_stats (endpoint_id, hour, attempts, delivered, failed, total_ms, slowest_ms)
  SELECT endpoint_id, date_trunc('hour', at), count(*),
    count(*) FILTER (WHERE status = 'delivered'), count(*) FILTER (WHERE status = 'failed'),
    40 * count(*), 40
  FROM samples GROUP BY 1, 2;

  INSERT INTO traffic_counts (at, minutes, result, cause, status, delay_step, attempts)
  SELECT date_trunc('hour', at), 60,
    CASE status WHEN 'pending' THEN 'retried' ELSE status::text END::traffic_result,
    CASE WHEN status <> 'delivered' THEN 'status' END, CASE WHEN status <> 'delivered' THEN 500 END,
    CASE WHEN status = 'delivered' THEN 15 + n % 41 END, count(*)
  FROM samples GROUP BY 1, 3, 4, 5, 6`;

/** Building an index at the end is several times as fast as keeping it up. */
async function insertWithoutIndexes(client: pg.Client, inserts: string): Promise<void> {
  const { rows: indexes } = await client.query<{ name: string; definition: string }>(
    `SELECT indexrelid::regclass AS name, pg_get_indexdef(indexrelid) AS definition
     FROM pg_index WHERE indrelid = ANY($1::regclass[]) AND NOT indisprimary`,
    [FILLED_TABLES],
  );
  const drops = indexes.map(({ name }) => `DROP INDEX ${name}`);
  const builds = indexes.map(({ definition }) => definition);
  await client.query([...drops, inserts, ...builds].join(';'));
}

/** Adds `rows` events, each with an outcome, a delivery and an attempt. No worker may be running. */
export async function fillHistory(ctx: Context, rows: number): Promise<void> {
  const start = addMs(ctx.clock.now(), -SPAN_MS);
  await withConnection(ctx.config.databaseUrl, async (client) => {
    await client.query("SET work_mem = '256MB'; SET maintenance_work_mem = '1GB'");
    await client.query(organizations);
    await client.query(samples(rows, start));
    await insertWithoutIndexes(client, history);
    await client.query('VACUUM ANALYZE');
  });
}

/** Ends all deliveries as if their first attempt had succeeded. */
export function endDeliveries(url: string): Promise<void> {
  return runSql(
    url,
    `WITH ended AS (DELETE FROM pending_deliveries RETURNING *)
     INSERT INTO ended_deliveries (id, organization_id, endpoint_id, kind, type, event_id, status,
       attempt_count, created_at, ended_at, attempt_started_at, attempt_duration_ms,
       attempt_status, attempt_extra)
     SELECT id, organization_id, endpoint_id, kind, type, event_id, 'delivered',
       1, created_at, created_at, created_at, 1, 200, false
     FROM ended`,
  );
}
