// The transitions that follow from an attempt: to `delivered`, to a retry, or to `failed`.
import type { AttemptResult } from '@/lib/destinations';
import { Prisma, type RawSql } from '@/lib/platform/database/database';
import { jsonRows } from '@/lib/platform/database/json-rows';
import { healthChange } from '../health';
import type { NextStep } from '../retry';
import { noteArrivalsSql } from './arrivals';
import { toHistorySql } from './end';
import { lockHeldLanesSql, type HeldLane } from './locks';
import { mayGoBesideSql } from './replays';
import { countTrafficSql } from './traffic';

const { sql } = Prisma;

export interface EndedAttempt {
  deliveryId: string;
  number: number;
  /** The lane's epoch when the attempt began. */
  epoch: number;
  /** Its revision then. Under a later one, the delivery may have been withdrawn. */
  revision: number;
  startedAt: Date;
  /** Asked for with Retry now, outside the schedule. */
  extra: boolean;
  result: AttemptResult;
  next: NextStep;
}

/** Some attempts at one endpoint, of one epoch, in the order of their ending. */
export interface LaneReport {
  lane: HeldLane;
  epoch: number;
  attempts: readonly EndedAttempt[];
  /** Nothing may be sent before this, as of the last of them. */
  notBefore: Date | null;
  /** Of the settings that `notBefore` follows from. It must not outlast a rate limit. */
  revision: number | null;
}

/** A lane's health once its attempts are written. */
export interface RecordedLane {
  id: string;
  failingSince: Date | null;
  wasFailing: boolean;
  alerted: string[];
}

/** Every attempt passes through this JSON, so its names are short and its nulls left out. */
function attemptRowsSql(reports: readonly Pick<LaneReport, 'lane' | 'attempts'>[]): Prisma.Sql {
  const rows = reports.flatMap(({ lane, attempts }) =>
    attempts.map(({ deliveryId, number, startedAt, extra, result, next }) => ({
      lane: lane.id,
      owner: lane.organizationId,
      delivery: deliveryId,
      number,
      started: startedAt,
      extra,
      ms: result.durationMs,
      answer: result.status,
      cause: result.cause ?? undefined,
      error: result.error ?? undefined,
      response: result.response ?? undefined,
      used: next.failures,
      retry: next.dueAt ?? undefined,
    })),
  );
  return jsonRows(rows, {
    lane: 'uuid',
    owner: 'int',
    delivery: 'uuid',
    number: 'int',
    started: 'timestamptz',
    extra: 'boolean',
    ms: 'int',
    answer: 'int',
    cause: 'text',
    error: 'text',
    response: 'text',
    used: 'int',
    retry: 'timestamptz',
  });
}

function healthRowsSql(reports: readonly LaneReport[]): Prisma.Sql {
  const rows = reports.map(({ lane, epoch, attempts, notBefore, revision }) => ({
    id: lane.id,
    epoch,
    revision,
    began: Math.min(...attempts.map((attempt) => attempt.revision)),
    last: attempts.at(-1)?.deliveryId,
    notBefore,
    ...healthChange(attempts),
  }));
  return jsonRows(rows, {
    id: 'uuid',
    epoch: 'int',
    revision: 'int',
    began: 'int',
    last: 'uuid',
    notBefore: 'timestamptz',
    succeeded: 'boolean',
    failingSince: 'timestamptz',
  });
}

/** Writing an attempt twice does no harm, as the answer to a commit can be lost. */
function storeAttemptsSql(condition: Prisma.Sql): Prisma.Sql {
  return sql`
    INSERT INTO stored_attempts
      (delivery_id, organization_id, number, started_at, duration_ms, extra, status, cause, error, response)
    SELECT delivery, owner, number, started, ms, extra, answer, cause, error, response
    FROM attempt WHERE ${condition}
    ON CONFLICT DO NOTHING`;
}

export function countAttemptsSql(isLoss: Prisma.Sql): Prisma.Sql {
  return sql`
    INSERT INTO attempt_stats AS old (endpoint_id, hour, attempts, delivered, failed, total_ms, slowest_ms)
    SELECT lane, date_trunc('hour', started, 'UTC'), count(*), count(*) FILTER (WHERE cause IS NULL),
      count(*) FILTER (WHERE ${isLoss}), sum(ms), max(ms)
    FROM attempt GROUP BY 1, 2
    ON CONFLICT (endpoint_id, hour) DO UPDATE SET
      attempts = old.attempts + excluded.attempts,
      delivered = old.delivered + excluded.delivered,
      failed = old.failed + excluded.failed,
      total_ms = old.total_ms + excluded.total_ms,
      slowest_ms = greatest(old.slowest_ms, excluded.slowest_ms)`;
}

const ifSuccess = (value: string): Prisma.Sql =>
  Prisma.raw(`CASE WHEN cause IS NULL THEN ${value} END`);

/** The attempt that ends a delivery well is kept in the delivery's row, which saves most a row. */
const endingByAttempt = {
  status: sql`CASE WHEN cause IS NULL THEN 'delivered' ELSE 'failed' END::delivery_status`,
  attempt_count: sql`number`,
  attempt_started_at: ifSuccess('started'),
  attempt_duration_ms: ifSuccess('ms'),
  attempt_extra: ifSuccess('extra'),
  attempt_status: ifSuccess('answer'),
  attempt_response: ifSuccess('response'),
};

/**
 * Recording: the attempts of any number of lanes, with their deliveries, health and statistics, in
 * one statement. Returns the lanes that it wrote. It leaves out one that is locked, that has passed
 * to another worker, or that has been revised since an attempt began.
 */
export function recordAttempts(
  db: RawSql,
  reports: readonly LaneReport[],
  now: Date,
): Promise<RecordedLane[]> {
  return db.$queryRaw<RecordedLane[]>`
    WITH ${lockHeldLanesSql(reports.map(({ lane }) => lane))},
    health AS MATERIALIZED (
      SELECT * FROM ${healthRowsSql(reports)} report
      WHERE ((id, epoch, began) IN (SELECT endpoint_id, epoch, revision FROM lane)) IS TRUE
    ),
    attempt AS MATERIALIZED (
      SELECT * FROM ${attemptRowsSql(reports)} ended WHERE (lane IN (SELECT id FROM health)) IS TRUE
    ),
    removed AS (
      DELETE FROM pending_deliveries USING attempt WHERE id = delivery AND retry IS NULL RETURNING *
    ),
    ended AS (${toHistorySql(endingByAttempt, now)}),
    overtaken AS (${noteArrivalsSql(sql`SELECT * FROM removed WHERE cause IS NULL AND ${mayGoBesideSql}`)}),
    retried AS (
      UPDATE pending_deliveries
      SET line = 'retry', due_at = retry, scheduled_at = NULL, failures = used, attempt_count = number
      FROM attempt WHERE id = delivery AND retry IS NOT NULL AND (line < 'held') IS TRUE
    ),
    failed_attempts AS (${storeAttemptsSql(sql`cause IS NOT NULL`)}),
    traffic AS (${countTrafficSql(sql`retry IS NULL`)}),
    statistics AS (${countAttemptsSql(sql`cause IS NOT NULL AND retry IS NULL`)})
    UPDATE lanes SET
      failing_since = coalesce(CASE WHEN NOT succeeded THEN failing_since END, "failingSince"),
      not_before = CASE WHEN lanes.revision = health.revision THEN "notBefore" ELSE not_before END,
      last_attempt_at = started,
      last_delivery_id = delivery,
      last_status = answer,
      last_cause = cause,
      last_error = error
    FROM health JOIN attempt ON delivery = last
    WHERE endpoint_id = health.id
    RETURNING endpoint_id AS id, failing_since AS "failingSince", alerted,
      endpoint_id IN (SELECT endpoint_id FROM lane WHERE failing_since IS NOT NULL) AS "wasFailing"`;
}

/**
 * Recording late: attempts that were under way during a pause, resume, URL change, deletion or
 * withdrawal. They leave health alone, and change their deliveries only if they succeeded. Needs
 * the lane's lock.
 */
export async function recordLateAttempts(
  tx: RawSql,
  report: Pick<LaneReport, 'lane' | 'attempts'>,
  now: Date,
): Promise<void> {
  await tx.$executeRaw`
    WITH attempt AS MATERIALIZED ${attemptRowsSql([report])},
    removed AS (
      DELETE FROM pending_deliveries USING attempt WHERE id = delivery AND cause IS NULL RETURNING *
    ),
    ended AS (${toHistorySql({ status: endingByAttempt.status, attempt_count: sql`number` }, now)}),
    overtaken AS (${noteArrivalsSql(sql`
      SELECT id, endpoint_id, event_id, batch_event_ids FROM deliveries
      WHERE id = ANY(ARRAY(SELECT delivery FROM attempt WHERE cause IS NULL))`)}),
    still_pending AS (
      UPDATE pending_deliveries SET attempt_count = greatest(attempt_count, number)
      FROM attempt WHERE id = delivery AND cause IS NOT NULL
    ),
    already_ended AS (
      UPDATE ended_deliveries SET
        attempt_count = greatest(attempt_count, number),
        status = CASE WHEN cause IS NULL THEN 'delivered' ELSE status END,
        cancel_reason = CASE WHEN cause IS NOT NULL THEN cancel_reason END,
        ended_at = CASE WHEN cause IS NULL THEN ${now}::timestamptz ELSE ended_at END
      FROM attempt WHERE id = delivery
    ),
    traffic AS (${countTrafficSql(sql`false`)}),
    statistics AS (${countAttemptsSql(sql`false`)})
    ${storeAttemptsSql(sql`NOT EXISTS (
      SELECT FROM attempts WHERE delivery_id = attempt.delivery AND attempts.number = attempt.number
    )`)}`;
}

/**
 * Taking back: attempts that turn out to have failed by a fault of ours are forgotten, with the
 * failure that they began, and their deliveries are due again. Needs the lane's lock.
 */
export async function takeBackAttempts(
  tx: RawSql,
  endpointId: string,
  attempts: readonly EndedAttempt[],
  now: Date,
): Promise<void> {
  const rows = jsonRows(attempts, { deliveryId: 'uuid', number: 'int' });
  await tx.$executeRaw`
    WITH attempt AS MATERIALIZED ${rows},
    forgotten AS (
      DELETE FROM stored_attempts stored USING attempt
      WHERE delivery_id = "deliveryId" AND stored.number = attempt.number
        AND EXISTS (SELECT FROM pending_deliveries WHERE id = "deliveryId")
      RETURNING delivery_id, extra
    ),
    due_again AS (
      UPDATE pending_deliveries
      SET line = CASE WHEN line < 'held' THEN 'asked' ELSE line END, due_at = ${now}, scheduled_at = NULL,
          attempt_count = attempt_count - made, failures = greatest(0, failures - counted)
      FROM (
        SELECT delivery_id, count(*) AS made, count(*) FILTER (WHERE NOT extra) AS counted
        FROM forgotten GROUP BY 1
      ) undone
      WHERE id = delivery_id
    )
    UPDATE lanes
    SET failing_since = NULL, last_attempt_at = NULL, last_delivery_id = NULL,
        last_cause = NULL, last_error = NULL
    WHERE endpoint_id = ${endpointId}::uuid AND last_cause IS NOT NULL AND last_status IS NULL`;
}
