// Counts of all attempts together, so that the overview costs the same for any number of endpoints.
//
// Recording only adds rows. Were it to raise a shared count, every worker would wait for every
// other, and for one that is frozen. The rows are added up afterwards, by minute and later by hour.
import { Prisma, type RawSql } from '@/lib/platform/database/database';
import { addMs, DAY, floorTo, HOUR } from '@/lib/values/time';
import { ALERT_PRODUCT_ID } from '@/lib/values/alerts';

const { sql } = Prisma;

/** Delays are counted in steps. Each is this many times as long as the one before. */
const DELAY_STEP = 1.25;
const BY_MINUTE_MS = 2 * HOUR;
const KEPT_MS = 31 * DAY;

/** The middle of a step, in milliseconds. */
export function delayOfStep(step: number): number {
  return DELAY_STEP ** step;
}

/** Alerts are sent by the same engine, but are no customer's traffic. */
export function isCustomerSql(organizationId: Prisma.Sql): Prisma.Sql {
  return sql`${organizationId} NOT IN (SELECT id FROM organizations WHERE product_id = ${ALERT_PRODUCT_ID})`;
}

/** A single event's delivery is made as it is published. A batch goes by its oldest event. */
const publishedAtSql = sql`
  CASE kind
    WHEN 'event' THEN created_at
    WHEN 'batch' THEN (SELECT received_at FROM events WHERE id = batch_event_ids[1] LIMIT 1)
  END`;

/** What is recovered, replayed or repeated is late on purpose, and would hide a real delay. */
const delayStepSql = sql`
  CASE WHEN NOT is_repeat AND line <> 'recovered' AND kind <> 'summary' THEN round(
    ln(greatest(1, date_part('epoch', started - ${publishedAtSql}) * 1000 + ms))
      / ln(${DELAY_STEP}::float8)
  )::int END`;

/** For a statement that has the parts `attempt`, and `removed` with the deliveries that they end. */
export function countTrafficSql(isLoss: Prisma.Sql): Prisma.Sql {
  return sql`
    INSERT INTO traffic_counts (at, result, cause, status, delay_step, attempts)
    SELECT date_trunc('minute', started), result::traffic_result, cause, answer, delay_step, count(*)
    FROM (
      SELECT owner, started, 'delivered' AS result, cause, NULL::int AS answer, ${delayStepSql} AS delay_step
      FROM removed WHERE cause IS NULL
      UNION ALL
      SELECT owner, started, CASE WHEN ${isLoss} THEN 'failed' ELSE 'retried' END, cause, answer, NULL
      FROM attempt WHERE cause IS NOT NULL
    ) counted
    WHERE ${isCustomerSql(sql`owner`)}
    GROUP BY 1, 2, 3, 4, 5`;
}

/**
 * The same for polling, where a statement has only `removed`. A customer polls as seldom as it
 * likes, so its delay is not counted.
 */
export function countPolledSql(
  result: 'delivered' | 'failed',
  cause: string | null,
  now: Date,
): Prisma.Sql {
  return sql`
    INSERT INTO traffic_counts (at, result, cause, attempts)
    SELECT date_trunc('minute', ${now}::timestamptz), ${result}::traffic_result, ${cause}::text, count(*)
    FROM removed WHERE kind <> 'test' HAVING count(*) > 0`;
}

/** Adds up what recording has left, and forgets what no chart shows any more. */
export async function foldTraffic(db: RawSql, now: Date): Promise<void> {
  const byHourBefore = floorTo(addMs(now, -BY_MINUTE_MS), HOUR);
  await db.$executeRaw`
    WITH removed AS (
      DELETE FROM traffic_counts
      WHERE minutes = 0 OR (minutes = 1 AND at < ${byHourBefore}) OR at < ${addMs(now, -KEPT_MS)}
      RETURNING *, at < ${byHourBefore} AS is_old
    )
    INSERT INTO traffic_counts (at, minutes, result, cause, status, delay_step, attempts)
    SELECT CASE WHEN is_old THEN date_trunc('hour', at, 'UTC') ELSE at END,
      CASE WHEN is_old THEN 60 ELSE 1 END, result, cause, status, delay_step, sum(attempts)
    FROM removed WHERE at >= ${addMs(now, -KEPT_MS)}
    GROUP BY 1, 2, 3, 4, 5, 6`;
}
