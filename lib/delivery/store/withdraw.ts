// The transitions that take withdrawn events out of the queue. Each needs the locks of the
// organizations and lanes that it touches.
import type { Context } from '@/lib/context';
import { Prisma, type RawSql, type Row } from '@/lib/platform/database/database';
import { jsonRows } from '@/lib/platform/database/json-rows';
import { servedLine } from '../lines';
import { heldEventsSql, toHistorySql } from './end';
import { announce, newsOf } from './news';
import { replayCarriersSql, uncountReplays } from './replays';
import { holdsErasedSql } from './withdrawals';

const { sql } = Prisma;

/** A query for the ids of the deliveries that stand for these events now. */
export function carriersSql(eventIds: readonly string[]): Prisma.Sql {
  return sql`
    SELECT id FROM deliveries WHERE event_id = ANY(${eventIds}::text[])
    UNION
    SELECT delivery_id FROM stored_outcomes
    WHERE event_id = ANY(${eventIds}::text[]) AND delivery_id IS NOT NULL
    UNION
    SELECT delivery_id FROM (${replayCarriersSql(sql`SELECT unnest(${eventIds}::text[])`)}) replay`;
}

/**
 * Withdrawing deliveries: pending ones that hold nothing else end for good. The dropped events that
 * a batch was to report go with the next one.
 */
export async function endWithdrawn(
  tx: RawSql,
  deliveryIds: readonly string[],
  now: Date,
): Promise<void> {
  const ending = {
    status: sql`'cancelled'::delivery_status`,
    cancel_reason: sql`'withdrawn'::cancel_reason`,
    attempt_count: sql`attempt_count`,
    is_replaced: sql`true`,
    poll_position: sql`poll_position`,
  };
  await tx.$executeRaw`
    WITH removed AS (
      DELETE FROM pending_deliveries WHERE id = ANY(${deliveryIds}::uuid[]) RETURNING *
    ),
    to_report AS (
      UPDATE backlogs SET dropped = dropped + unreported.count
      FROM (
        SELECT endpoint_id AS id, sum((details ->> 'dropped')::int) AS count FROM removed
        WHERE kind = 'batch' AND NOT is_repeat GROUP BY 1
      ) unreported
      WHERE endpoint_id = unreported.id AND unreported.count > 0
    )
    ${toHistorySql(ending, now)}`;
}

/**
 * A part of a statement that acknowledges a reader's cursor. What was withdrawn after it had been
 * handed out has arrived if this cursor covers it. If not, the reader has lost that page.
 */
export function acknowledgeWithdrawnSql(
  endpointId: string,
  position: number,
  now: Date,
): Prisma.Sql {
  const hasArrived = sql`poll_position <= ${position}::bigint`;
  return sql`
    UPDATE ended_deliveries SET poll_position = NULL,
      status = CASE WHEN ${hasArrived} THEN 'delivered' ELSE status END,
      cancel_reason = CASE WHEN NOT ${hasArrived} THEN cancel_reason END,
      ended_at = CASE WHEN ${hasArrived} THEN ${now}::timestamptz ELSE ended_at END
    WHERE endpoint_id = ${endpointId}::uuid AND poll_position IS NOT NULL`;
}

/** Taking over: the successors of replaced deliveries get their places and retry schedules. */
export async function takeOverPlaces(
  ctx: Context,
  tx: RawSql,
  replaced: readonly Omit<Row.PendingDelivery, 'body'>[],
): Promise<void> {
  const places = jsonRows(replaced, {
    id: 'uuid',
    line: 'delivery_line',
    dueAt: 'timestamptz',
    scheduledAt: 'timestamptz',
    failures: 'int',
  });
  await tx.$executeRaw`
    UPDATE pending_deliveries successor
    SET line = place.line, due_at = "dueAt", scheduled_at = "scheduledAt", failures = place.failures
    FROM ${places} place
    WHERE successor.id = (SELECT replaced_by FROM ended_deliveries WHERE id = place.id LIMIT 1)`;
  const news = replaced.flatMap((each) => newsOf([each], servedLine(each.line), each.dueAt));
  await announce(ctx, tx, news);
}

/**
 * Withdrawing events that have no delivery: those that wait for a batch, which makes room in a
 * failing endpoint's backlog, and those that Recover could have sent.
 */
export async function withdrawUnsent(tx: RawSql, eventIds: readonly string[]): Promise<void> {
  await tx.$executeRaw`
    WITH removed AS (
      DELETE FROM waiting_events WHERE event_id = ANY(${eventIds}::text[]) RETURNING *
    ),
    made_room AS (
      UPDATE backlogs SET held = greatest(0, held - (
        SELECT count(*) FROM removed
        WHERE removed.endpoint_id = backlogs.endpoint_id
          AND (SELECT received_at FROM events WHERE id = removed.event_id LIMIT 1) >= held_since
      ))
      WHERE endpoint_id IN (SELECT endpoint_id FROM removed) AND held > 0
    ),
    no_longer_missed AS (
      UPDATE stored_outcomes SET decision = 'withdrawn', since = NULL, plan = NULL, cap = NULL
      WHERE event_id = ANY(${eventIds}::text[])
        AND (decision IN ('over_quota', 'backlog_full', 'paused')) IS TRUE
    )
    INSERT INTO stored_outcomes (event_id, endpoint_id, organization_id, decision)
    SELECT event_id, endpoint_id, organization_id, 'withdrawn' FROM removed
    ON CONFLICT DO NOTHING`;
}

/** Uncounting: the events of a query leave the summaries whose windows are still open. */
export async function uncountInSummaries(tx: RawSql, eventIds: Prisma.Sql): Promise<void> {
  await uncountReplays(tx, eventIds);
  await tx.$executeRaw`
    WITH counted AS MATERIALIZED (
      SELECT outcome.event_id, outcome.endpoint_id, outcome.since, event.type
      FROM stored_outcomes outcome
      CROSS JOIN LATERAL (SELECT type FROM events WHERE id = outcome.event_id LIMIT 1) event
      WHERE outcome.event_id = ANY(ARRAY(${eventIds})) AND (decision = 'summarized') IS TRUE
        AND (
          SELECT true FROM summary_counts open
          WHERE open.endpoint_id = outcome.endpoint_id AND window_from = outcome.since LIMIT 1
        )
    ),
    lowered AS (
      UPDATE summary_counts SET count = count - gone
      FROM (
        SELECT endpoint_id AS id, since, type AS name, count(*) AS gone FROM counted GROUP BY 1, 2, 3
      ) uncounted
      WHERE endpoint_id = id AND window_from = since AND type = name
    )
    UPDATE stored_outcomes outcome SET decision = 'withdrawn', since = NULL
    FROM counted
    WHERE outcome.event_id = ANY(ARRAY(SELECT event_id FROM counted))
      AND outcome.event_id = counted.event_id AND outcome.endpoint_id = counted.endpoint_id`;
}

/** Retiring: failed and cancelled deliveries with nothing left to recover leave the index of losses. */
export async function retireLosses(tx: RawSql, eventIds: readonly string[]): Promise<void> {
  await tx.$executeRaw`
    UPDATE ended_deliveries lost SET is_replaced = true
    WHERE id = ANY(ARRAY(${carriersSql(eventIds)}))
      AND (status <> 'delivered' AND NOT is_replaced) IS TRUE AND NOT EXISTS (${heldEventsSql})`;
}

/** What became of deliveries while attempts at them were under way. */
export function readFates(
  tx: RawSql,
  deliveryIds: readonly string[],
): Promise<{ id: string; hasEnded: boolean; isErased: boolean }[]> {
  return tx.$queryRaw<{ id: string; hasEnded: boolean; isErased: boolean }[]>`
    SELECT id, status <> 'pending' AS "hasEnded", ${holdsErasedSql('delivery')} AS "isErased"
    FROM deliveries delivery WHERE id = ANY(${deliveryIds}::uuid[])`;
}

/** These batches arrived although they were made again, so their successors only repeat them. */
export async function markSuccessorsRepeats(
  tx: RawSql,
  deliveryIds: readonly string[],
): Promise<void> {
  await tx.$executeRaw`
    UPDATE pending_deliveries SET is_repeat = true
    WHERE id = ANY(ARRAY(
      SELECT replaced_by FROM ended_deliveries
      WHERE id = ANY(${deliveryIds}::uuid[]) AND cancel_reason = 'replaced'
    ))`;
}
