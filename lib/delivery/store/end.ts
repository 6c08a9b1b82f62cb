// The transitions by which a delivery ends without a POST. Each needs the lane's lock.
import { expiredFailure, type AttemptResult } from '@/lib/destinations';
import { Prisma, type Queryable, type RawSql, type Row } from '@/lib/platform/database/database';
import { jsonRows } from '@/lib/platform/database/json-rows';
import { isReplayedRepeatSql } from './replays';
import { isWithdrawnSql } from './withdrawals';

const { sql } = Prisma;

export const ROWS_PER_STEP = 2000;

/** What a delivery keeps when it moves between the queue and the history. */
export const deliveryColumnsSql = sql`
  id, organization_id, endpoint_id, kind, format, type, event_id, batch_event_ids,
  window_from, window_to, body, details, created_at`;

/**
 * Moves rows into the history that a part named `removed` has deleted from the queue. `ending`
 * gives the values of further columns. A delivery that once arrived stays `delivered`.
 */
export function toHistorySql(
  ending: { status: Prisma.Sql; attempt_count: Prisma.Sql } & Record<string, Prisma.Sql>,
  now: Date,
): Prisma.Sql {
  const hasArrived = sql`(removed.is_repeat AND (
    SELECT true FROM stored_attempts WHERE delivery_id = removed.id AND cause IS NULL LIMIT 1
  ) IS TRUE)`;
  const values = {
    ...ending,
    status: sql`CASE WHEN ${hasArrived} THEN 'delivered' ELSE ${ending.status} END`,
    cancel_reason: sql`CASE WHEN NOT ${hasArrived} THEN ${ending.cancel_reason ?? sql`NULL::cancel_reason`} END`,
  };
  return sql`
    INSERT INTO ended_deliveries
      (${deliveryColumnsSql}, is_repeat, ended_at, ${Prisma.raw(Object.keys(values).join(', '))})
    SELECT ${deliveryColumnsSql}, is_repeat, ${now}::timestamptz, ${Prisma.join(Object.values(values))}
    FROM removed`;
}

/**
 * Cancelling: some of the pending deliveries and waiting events of a paused or deleted endpoint
 * end. Returns whether more may be left.
 */
export async function cancelSome(tx: Queryable, endpointId: string, now: Date): Promise<boolean> {
  const endpoint = await tx.endpoint.findUnique({ where: { id: endpointId } });
  if (endpoint === null || (endpoint.pausedAt ?? endpoint.deletedAt) === null) return false;
  const isPaused = endpoint.pausedAt !== null;

  const ending = {
    status: sql`'cancelled'::delivery_status`,
    cancel_reason: sql`${isPaused ? 'paused' : 'deleted'}::cancel_reason`,
    attempt_count: sql`attempt_count`,
  };
  const deliveries = await tx.$executeRaw`
    WITH removed AS (
      DELETE FROM pending_deliveries WHERE id = ANY(ARRAY(
        SELECT id FROM pending_deliveries WHERE endpoint_id = ${endpointId}::uuid
        ORDER BY line, due_at LIMIT ${ROWS_PER_STEP}
      )) RETURNING *
    )
    ${toHistorySql(ending, now)}`;
  const events = await tx.$executeRaw`
    WITH removed AS (
      DELETE FROM waiting_events WHERE endpoint_id = ${endpointId}::uuid AND event_id = ANY(ARRAY(
        SELECT event_id FROM waiting_events WHERE endpoint_id = ${endpointId}::uuid
        ORDER BY event_id LIMIT ${ROWS_PER_STEP}
      )) RETURNING *
    )
    INSERT INTO stored_outcomes (event_id, endpoint_id, organization_id, decision, since)
    SELECT event_id, endpoint_id, organization_id,
      ${isPaused ? 'paused' : 'cancelled'}::decision, ${endpoint.pausedAt}::timestamptz
    FROM removed`;
  return deliveries === ROWS_PER_STEP || events === ROWS_PER_STEP;
}

/**
 * Expiring: deliveries that have waited for their turn since before `cutoff` fail, but for those in
 * `skip`. An entry among their attempts says why. Returns the ids of those that are a loss.
 */
export async function expireSome(
  tx: RawSql,
  endpointId: string,
  { cutoff, skip }: { cutoff: Date; skip: readonly string[] },
  now: Date,
): Promise<string[]> {
  const ending = { status: sql`'failed'::delivery_status`, attempt_count: sql`attempt_count + 1` };
  const rows = await tx.$queryRaw<{ id: string }[]>`
    WITH removed AS (
      DELETE FROM pending_deliveries WHERE id = ANY(ARRAY(
        SELECT id FROM pending_deliveries
        WHERE endpoint_id = ${endpointId}::uuid AND line IN ('new', 'recovered')
          AND due_at <= ${cutoff} AND id <> ALL(${skip}::uuid[])
        ORDER BY line, due_at LIMIT ${ROWS_PER_STEP}
      )) RETURNING *
    ),
    explained AS (
      INSERT INTO stored_attempts (delivery_id, organization_id, number, started_at, duration_ms, cause, error)
      SELECT id, organization_id, attempt_count + 1, ${now}::timestamptz, 0, ${expiredFailure.cause}, ${expiredFailure.error}
      FROM removed
    ),
    ended AS (${toHistorySql(ending, now)})
    SELECT id FROM removed WHERE NOT is_repeat`;
  return rows.map(({ id }) => id);
}

/** Skipping: a pending delivery at an ordered endpoint gives up its turn. False if it has ended. */
export async function markSkipped(tx: RawSql, deliveryId: string, now: Date): Promise<boolean> {
  const ending = {
    status: sql`'cancelled'::delivery_status`,
    cancel_reason: sql`'skipped'::cancel_reason`,
    attempt_count: sql`attempt_count`,
  };
  const count = await tx.$executeRaw`
    WITH removed AS (DELETE FROM pending_deliveries WHERE id = ${deliveryId}::uuid RETURNING *)
    ${toHistorySql(ending, now)}`;
  return count > 0;
}

/**
 * Replacing: deliveries whose contents have been drafted anew point to their successors, and are
 * never sent again. One that was pending is cancelled.
 */
export async function markReplaced(
  tx: RawSql,
  replacements: readonly { oldId: string; newId: string }[],
  now: Date,
): Promise<void> {
  const ending = {
    status: sql`'cancelled'::delivery_status`,
    cancel_reason: sql`'replaced'::cancel_reason`,
    attempt_count: sql`attempt_count`,
    is_replaced: sql`true`,
    replaced_by: sql`"newId"`,
  };
  await tx.$executeRaw`
    WITH replacement AS ${jsonRows(replacements, { oldId: 'uuid', newId: 'uuid' })},
    already_ended AS (
      UPDATE ended_deliveries SET is_replaced = true, replaced_by = "newId"
      FROM replacement WHERE id = "oldId"
    ),
    removed AS (DELETE FROM pending_deliveries USING replacement WHERE id = "oldId" RETURNING *)
    ${toHistorySql(ending, now)}`;
}

/**
 * The kept events whose outcome is still that of an ended delivery, which the statement has named
 * `lost`. A recovery may have moved others on, and those that are withdrawn do not count.
 */
export const heldEventsSql = sql`
  SELECT event_id FROM (
    SELECT lost.event_id WHERE lost.kind = 'event'
    UNION ALL
    SELECT batched_id FROM unnest(lost.batch_event_ids) batched_id
    WHERE lost.id = (
      SELECT delivery_id FROM stored_outcomes
      WHERE event_id = batched_id AND endpoint_id = lost.endpoint_id LIMIT 1
    ) OR ${isReplayedRepeatSql(sql`batched_id`)}
    UNION ALL
    SELECT event_id FROM stored_outcomes
    WHERE lost.kind = 'summary' AND endpoint_id = lost.endpoint_id
      AND decision = 'summarized' AND since = lost.window_from
  ) carried
  WHERE NOT ${isWithdrawnSql(sql`carried.event_id`)}`;

/**
 * Emptying: of ended deliveries from which events have been moved on, those that have none left are
 * replaced. Each comes with its successor, or with null if its events were counted in a summary.
 */
export async function markEmptied(
  tx: RawSql,
  successors: ReadonlyMap<string, string | null>,
): Promise<void> {
  if (successors.size === 0) return;
  const replacements = [...successors].map(([oldId, newId]) => ({ oldId, newId }));
  await tx.$executeRaw`
    UPDATE ended_deliveries lost SET is_replaced = true, replaced_by = "newId"
    FROM ${jsonRows(replacements, { oldId: 'uuid', newId: 'uuid' })} replacement
    WHERE lost.id = "oldId" AND (lost.kind = 'event' OR NOT EXISTS (${heldEventsSql}))`;
}

/** Testing: a test is never pending. It enters the history with its one attempt. */
export async function recordTest(
  tx: Queryable,
  test: Pick<
    Row.EndedDelivery,
    'id' | 'organizationId' | 'endpointId' | 'format' | 'type' | 'eventId' | 'body'
  >,
  attempt: Omit<AttemptResult, 'retryAfterSeconds'> & Pick<Row.StoredAttempt, 'startedAt'>,
  now: Date,
): Promise<void> {
  const { startedAt, durationMs, status, cause, error, response } = attempt;
  await tx.endedDelivery.create({
    data: {
      ...test,
      kind: 'test',
      status: cause === null ? 'delivered' : 'failed',
      attemptCount: 1,
      createdAt: startedAt,
      endedAt: now,
    },
  });
  await tx.storedAttempt.create({
    data: {
      ...{ startedAt, durationMs, status, cause, error, response },
      deliveryId: test.id,
      organizationId: test.organizationId,
      number: 1,
    },
  });
}
