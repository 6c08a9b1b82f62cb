// The transitions of an endpoint in poll mode, whose reader fetches what a worker would send.
//
// A delivery gets its position when it is first handed out, under the lane's lock, and not when it
// is queued. So one that commits late, or is queued again, comes after all that a cursor covers.
// Each of these needs the lane's lock.
import { unfetchedFailure } from '@/lib/destinations';
import { Prisma, type RawSql } from '@/lib/platform/database/database';
import type { StoredContents } from '../draft';
import { countAttemptsSql } from './attempts';
import { ROWS_PER_STEP, toHistorySql } from './end';
import { hasWaitingSql, isRecoveringSql, sharedGroupSql } from './hold';
import { acknowledgeWithdrawnSql } from './withdraw';
import { holdsWithdrawnSql } from './withdrawals';
import { countPolledSql } from './traffic';

const { sql } = Prisma;

/**
 * Acknowledging: all that was handed out up to `position` is delivered, which also ends the failure
 * of a reader that had stopped. A position from before a restored backup is not given out again.
 */
export async function acknowledge(
  tx: RawSql,
  endpointId: string,
  position: number,
  now: Date,
): Promise<void> {
  const ending = {
    status: sql`'delivered'::delivery_status`,
    attempt_count: sql`attempt_count + 1`,
    attempt_started_at: sql`${now}::timestamptz`,
    attempt_duration_ms: sql`0`,
    attempt_extra: sql`false`,
  };
  await tx.$executeRaw`
    WITH removed AS (
      DELETE FROM pending_deliveries
      WHERE endpoint_id = ${endpointId}::uuid AND poll_position <= ${position}::bigint RETURNING *
    ),
    ended AS (${toHistorySql(ending, now)}),
    withdrawn AS (${acknowledgeWithdrawnSql(endpointId, position, now)}),
    attempt AS (
      SELECT id, endpoint_id AS lane, ${now}::timestamptz AS started, NULL::text AS cause, 0 AS ms
      FROM removed WHERE kind <> 'test'
    ),
    traffic AS (${countPolledSql('delivered', null, now)}),
    statistics AS (${countAttemptsSql(sql`false`)})
    UPDATE lanes SET
      polled_at = ${now},
      poll_position = greatest(poll_position, ${position}::bigint),
      last_attempt_at = coalesce(last.started, last_attempt_at),
      last_delivery_id = coalesce(last.id, last_delivery_id),
      failing_since = CASE
        WHEN NOT EXISTS (SELECT FROM removed) AND EXISTS (
          SELECT FROM pending_deliveries WHERE endpoint_id = ${endpointId}::uuid
        ) THEN failing_since END
    FROM (SELECT max(started) AS started, max(id::text)::uuid AS id FROM attempt) last
    WHERE endpoint_id = ${endpointId}::uuid`;
}

export interface HandedOut extends StoredContents {
  position: number;
  holdsWithdrawn: boolean;
  /** Of the event that its body is rebuilt from. */
  eventAt: Date | null;
  eventData: string | null;
}

/**
 * Handing out: first what was handed out before and is not acknowledged, then the oldest of all
 * lines. The first delivery is taken whatever its size. The times in a line come from the clocks of
 * several processes, so an ordered endpoint goes by its events' numbers instead, and hands out
 * nothing while an earlier event may still be on its way into the queue.
 */
export function handOut(
  tx: RawSql,
  endpointId: string,
  { limit, maxBytes, isOrdered }: { limit: number; maxBytes: number; isOrdered: boolean },
): Promise<HandedOut[]> {
  const columns = sql`id, coalesce(event_id, batch_event_ids[1]) AS first_id, bytes, poll_position`;
  const own = sql`${endpointId}::uuid`;
  return tx.$queryRaw<HandedOut[]>`
    WITH candidate AS (
      (SELECT ${columns} FROM pending_deliveries
       WHERE endpoint_id = ${endpointId}::uuid AND poll_position IS NOT NULL
       ORDER BY poll_position LIMIT ${limit})
      UNION ALL
      SELECT first.* FROM unnest(enum_range(NULL::delivery_line)) each_line, LATERAL (
        (SELECT ${columns} FROM pending_deliveries
         WHERE endpoint_id = ${endpointId}::uuid AND line = each_line AND poll_position IS NULL
         ORDER BY due_at, id LIMIT ${limit})
        UNION
        (SELECT ${columns} FROM pending_deliveries
         WHERE ${isOrdered} AND endpoint_id = ${endpointId}::uuid AND order_group = ${sharedGroupSql}
           AND line = each_line AND poll_position IS NULL
         ORDER BY order_number, id LIMIT ${limit})
      ) first
      WHERE NOT ${isOrdered} OR NOT (
        ${hasWaitingSql(own)} OR (each_line = 'held_recovered' AND ${isRecoveringSql(own)})
      )
    ),
    ranked AS (
      SELECT id, poll_position, row_number() OVER page AS rank, sum(bytes) OVER page AS bytes,
        count(*) FILTER (WHERE poll_position IS NULL) OVER page AS new_count
      FROM candidate
      LEFT JOIN LATERAL (
        SELECT coalesce(order_number, 0) AS number FROM events
        WHERE ${isOrdered} AND events.id = first_id LIMIT 1
      ) accepted ON true
      WINDOW page AS (
        ORDER BY poll_position, accepted.number NULLS FIRST, first_id NULLS FIRST, id
        ROWS UNBOUNDED PRECEDING
      )
    ),
    chosen AS MATERIALIZED (
      SELECT id AS chosen_id, poll_position IS NULL AS is_new, coalesce(poll_position, new_count + (
        SELECT poll_position FROM lanes WHERE endpoint_id = ${endpointId}::uuid
      )) AS place
      FROM ranked WHERE rank = 1 OR (rank <= ${limit} AND bytes <= ${maxBytes})
    ),
    placed AS (
      UPDATE pending_deliveries SET poll_position = place FROM chosen
      WHERE id = ANY(ARRAY(SELECT chosen_id FROM chosen WHERE is_new)) AND id = chosen_id
    ),
    counted AS (
      UPDATE lanes SET poll_position = (SELECT max(place) FROM chosen)
      WHERE endpoint_id = ${endpointId}::uuid AND EXISTS (SELECT FROM chosen WHERE is_new)
    )
    SELECT place::float8 AS position, delivery.id, kind, format, delivery.type, event_id AS "eventId",
      batch_event_ids AS "batchEventIds", body, details, event.at AS "eventAt", event.data AS "eventData",
      ${holdsWithdrawnSql('delivery')} AS "holdsWithdrawn"
    FROM chosen
    CROSS JOIN LATERAL (SELECT * FROM pending_deliveries WHERE id = chosen_id LIMIT 1) delivery
    LEFT JOIN LATERAL (
      SELECT at, data FROM events WHERE id = delivery.event_id AND delivery.body IS NULL LIMIT 1
    ) event ON true
    ORDER BY place`;
}

/** Taking back: a page that never went out loses its positions, from this one on. */
export async function takeBackPage(tx: RawSql, endpointId: string, from: number): Promise<void> {
  await tx.$executeRaw`
    UPDATE pending_deliveries SET poll_position = NULL
    WHERE endpoint_id = ${endpointId}::uuid AND poll_position >= ${from}::bigint`;
}

async function failUnfetched(
  tx: RawSql,
  ids: Prisma.Sql,
  now: Date,
): Promise<{ id: string; isLoss: boolean }[]> {
  const ending = { status: sql`'failed'::delivery_status`, attempt_count: sql`attempt_count + 1` };
  return tx.$queryRaw<{ id: string; isLoss: boolean }[]>`
    WITH removed AS (DELETE FROM pending_deliveries WHERE id = ANY(ARRAY(${ids})) RETURNING *),
    explained AS (
      INSERT INTO stored_attempts (delivery_id, organization_id, number, started_at, duration_ms, cause, error)
      SELECT id, organization_id, attempt_count + 1, ${now}::timestamptz, 0,
        ${unfetchedFailure.cause}, ${unfetchedFailure.error}
      FROM removed ON CONFLICT DO NOTHING
    ),
    ended AS (${toHistorySql(ending, now)}),
    attempt AS (
      SELECT endpoint_id AS lane, ${now}::timestamptz AS started, 'unfetched' AS cause, 0 AS ms
      FROM removed WHERE kind <> 'test'
    ),
    traffic AS (${countPolledSql('failed', unfetchedFailure.cause, now)}),
    statistics AS (${countAttemptsSql(sql`true`)})
    SELECT id, NOT is_repeat AND kind <> 'test' AS "isLoss" FROM removed`;
}

/** Expiring: some of the deliveries that were queued before `cutoff` fail. Returns them. */
export function expireUnfetched(
  tx: RawSql,
  endpointId: string,
  cutoff: Date,
  now: Date,
): ReturnType<typeof failUnfetched> {
  const ids = sql`
    SELECT id FROM unnest(enum_range(NULL::delivery_line)) each_line, LATERAL (
      SELECT id FROM pending_deliveries
      WHERE endpoint_id = ${endpointId}::uuid AND line = each_line AND due_at <= ${cutoff}
      ORDER BY due_at LIMIT ${ROWS_PER_STEP}
    ) old`;
  return failUnfetched(tx, ids, now);
}

/** The same for the tests of an endpoint that leaves poll mode, which a worker must not retry. */
export async function expireTests(tx: RawSql, endpointId: string, now: Date): Promise<void> {
  const ids = sql`
    SELECT id FROM pending_deliveries
    WHERE endpoint_id = ${endpointId}::uuid AND line = 'asked' AND kind = 'test'`;
  await failUnfetched(tx, ids, now);
}
