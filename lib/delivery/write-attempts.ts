import type { AttemptResult } from '@/lib/destinations/attempt';
import { groupBy } from '@/lib/values/group-by';
import { healthChange } from './health';
import type { NextStep } from './retry';
import type { Prisma, RawSql } from '@/lib/platform/database/database';
import { jsonRows } from '@/lib/platform/database/json-rows';
import type { Claim } from './claim-lane';

export interface EndedAttempt {
  /** As it was when the attempt began. */
  claim: Claim;
  deliveryId: string;
  startedAt: Date;
  extra: boolean;
  result: AttemptResult;
  next: NextStep;
  /** The lane's rate limit, as of the attempt's end. */
  notBefore: Date | null;
}

function attemptRows(attempts: readonly EndedAttempt[]): Prisma.Sql {
  const rows = attempts.map(({ claim, deliveryId, startedAt, extra, result, next }) => ({
    endpointId: claim.id,
    fence: claim.fence,
    epoch: claim.epoch,
    deliveryId,
    startedAt,
    extra,
    durationMs: result.durationMs,
    status: result.status,
    cause: result.cause,
    error: result.error,
    response: result.response,
    nextStatus: next.dueAt === null ? next.kind : 'pending',
    failures: next.failures,
    dueAt: next.dueAt,
  }));
  return jsonRows(rows, {
    endpointId: 'uuid',
    fence: 'int',
    epoch: 'int',
    deliveryId: 'uuid',
    startedAt: 'timestamptz',
    extra: 'boolean',
    durationMs: 'int',
    status: 'int',
    cause: 'text',
    error: 'text',
    response: 'text',
    nextStatus: 'delivery_status',
    failures: 'int',
    dueAt: 'timestamptz',
  });
}

function healthRows(attempts: readonly EndedAttempt[]): Prisma.Sql {
  const byEpoch = groupBy(attempts, ({ claim }) => `${claim.id} ${claim.fence} ${claim.epoch}`);
  const rows = [...byEpoch.values()].map((own) => {
    const { claim, deliveryId, startedAt, result, notBefore } = own.at(-1) ?? own[0];
    const { id, fence, epoch } = claim;
    return { id, fence, epoch, deliveryId, startedAt, notBefore, ...result, ...healthChange(own) };
  });
  return jsonRows(rows, {
    id: 'uuid',
    fence: 'int',
    epoch: 'int',
    succeeded: 'boolean',
    failingSince: 'timestamptz',
    notBefore: 'timestamptz',
    deliveryId: 'uuid',
    startedAt: 'timestamptz',
    status: 'int',
    cause: 'text',
    error: 'text',
  });
}

/**
 * Records attempts of any number of lanes in one statement.
 *
 * Those of a lane that another worker has taken (the fence) are left out. One that was under way
 * during a pause, resume, URL change or deletion (the epoch) is recorded and leaves health alone,
 * and it changes its delivery only if it succeeded.
 */
export async function writeAttempts(
  db: RawSql,
  attempts: readonly EndedAttempt[],
  now: Date,
): Promise<void> {
  const endpointIds = [...new Set(attempts.map(({ claim }) => claim.id))];
  await db.$executeRaw`
    WITH lane AS MATERIALIZED (
      SELECT endpoint_id, fence, epoch FROM lanes
      WHERE endpoint_id = ANY(${endpointIds}::uuid[])
      ORDER BY endpoint_id FOR NO KEY UPDATE
    ),
    attempt AS MATERIALIZED (
      SELECT ended.*, ended.epoch = lane.epoch OR ended.cause IS NULL AS applies
      FROM ${attemptRows(attempts)} ended
      JOIN lane ON lane.endpoint_id = ended."endpointId" AND lane.fence = ended.fence
    ),
    delivery AS (
      UPDATE deliveries SET
        attempt_count = attempt_count + 1,
        status = CASE WHEN applies THEN "nextStatus" ELSE deliveries.status END,
        failures = CASE WHEN applies THEN attempt.failures ELSE deliveries.failures END,
        due_at = CASE WHEN applies THEN "dueAt" ELSE due_at END,
        scheduled_at = CASE WHEN NOT applies THEN scheduled_at END,
        cancel_reason = CASE WHEN NOT applies THEN cancel_reason END,
        ended_at = CASE WHEN NOT applies THEN ended_at WHEN "dueAt" IS NULL THEN ${now}::timestamptz END
      FROM attempt
      WHERE deliveries.id = "deliveryId"
      RETURNING attempt.*, attempt_count AS number
    ),
    history AS (
      INSERT INTO attempts (delivery_id, number, started_at, duration_ms, extra, status, cause, error, response)
      SELECT "deliveryId", number, "startedAt", "durationMs", extra, status, cause, error, response
      FROM delivery
    ),
    statistics AS (
      INSERT INTO attempt_stats AS old (endpoint_id, hour, attempts, delivered, failed, total_ms, slowest_ms)
      SELECT "endpointId", date_trunc('hour', "startedAt"), count(*),
             count(*) FILTER (WHERE cause IS NULL),
             count(*) FILTER (WHERE applies AND "nextStatus" = 'failed'),
             sum("durationMs"), max("durationMs")
      FROM attempt GROUP BY 1, 2
      ON CONFLICT (endpoint_id, hour) DO UPDATE SET
        attempts = old.attempts + excluded.attempts,
        delivered = old.delivered + excluded.delivered,
        failed = old.failed + excluded.failed,
        total_ms = old.total_ms + excluded.total_ms,
        slowest_ms = greatest(old.slowest_ms, excluded.slowest_ms)
    )
    UPDATE lanes SET
      failing_since = coalesce(CASE WHEN NOT succeeded THEN failing_since END, "failingSince"),
      not_before = "notBefore",
      last_attempt_at = "startedAt",
      last_delivery_id = "deliveryId",
      last_status = health.status,
      last_cause = health.cause,
      last_error = health.error
    FROM ${healthRows(attempts)} health
    JOIN lane ON (lane.endpoint_id, lane.fence, lane.epoch) = (health.id, health.fence, health.epoch)
    WHERE lanes.endpoint_id = health.id`;
}
