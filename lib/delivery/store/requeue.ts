// The transitions by which a person makes existing deliveries due: Resend, Recover and Retry now.
import type { Context } from '@/lib/context';
import type { RawSql } from '@/lib/platform/database/database';
import { placeAt, type Place } from '../lines';
import { eventIdsSql } from './carried-events';
import { deliveryColumnsSql } from './end';
import { joinTurnSql, turnValuesSql } from './hold';
import { announce, announceSql, newsOf } from './news';

/** Recording an attempt may have to wait for a step. */
const ROWS_PER_STEP = 2000;

interface EndpointRef {
  id: string;
  organizationId: number;
}

/**
 * Sending again: ended deliveries become pending, with all of their retries ahead. One that had
 * arrived is a repeat from then on. Call it under `lockHistory` and `lockEndpoint`.
 */
export async function sendAgain(
  ctx: Context,
  tx: RawSql,
  { id: endpointId, organizationId }: EndpointRef,
  deliveryIds: readonly string[],
  line: 'asked' | 'recovered',
): Promise<void> {
  const now = ctx.clock.now();
  await tx.$executeRaw`
    WITH removed AS (
      DELETE FROM ended_deliveries
      WHERE id = ANY(${deliveryIds}::uuid[]) AND endpoint_id = ${endpointId}::uuid
      RETURNING *
    ),
    kept_attempts AS (
      INSERT INTO stored_attempts
        (delivery_id, organization_id, number, started_at, duration_ms, extra, status, response)
      SELECT id, organization_id, attempt_count, attempt_started_at, attempt_duration_ms,
        attempt_extra, attempt_status, attempt_response
      FROM removed WHERE attempt_started_at IS NOT NULL
    ),
    queued AS (
      INSERT INTO pending_deliveries (${deliveryColumnsSql}, attempt_count, is_repeat,
        line, order_group, order_number, due_at, bytes)
      SELECT ${deliveryColumnsSql}, attempt_count, is_repeat OR status = 'delivered',
        ${turnValuesSql(line)}, ${now}::timestamptz,
        coalesce(octet_length(body), (
          SELECT sum(octet_length(data)) FROM events
          WHERE id = ANY(${eventIdsSql('removed')})
        ), 0)
      FROM removed ${joinTurnSql('removed')}
    )
    ${announceSql(ctx, newsOf([{ endpointId, organizationId }], line, now))}`;
}

/**
 * Bringing forward: all that awaits a retry becomes due now. Returns how many deliveries that is.
 * An extra attempt remembers the scheduled time, to return to if it fails.
 */
export async function bringRetriesForward(
  ctx: Context,
  { id: endpointId, organizationId }: EndpointRef,
  { asExtra, deliveryId = null }: { asExtra: boolean; deliveryId?: string | null },
): Promise<number> {
  const now = ctx.clock.now();

  /** A row that is locked is being cancelled or recorded. */
  async function step(tx: RawSql, after: Place): Promise<Place[]> {
    const moved = await tx.$queryRaw<Place[]>`
      WITH next AS MATERIALIZED (
        SELECT due_at, id FROM pending_deliveries
        WHERE endpoint_id = ${endpointId}::uuid AND line = 'retry' AND due_at > ${now}
          AND (due_at, id) > (${after.dueAt}, ${after.id}::uuid)
          AND (${deliveryId}::uuid IS NULL OR id = ${deliveryId}::uuid)
        ORDER BY due_at, id
        LIMIT ${ROWS_PER_STEP} FOR NO KEY UPDATE SKIP LOCKED
      ),
      moved AS (
        UPDATE pending_deliveries
        SET line = 'asked', due_at = ${now}, scheduled_at = CASE WHEN ${asExtra} THEN due_at END
        WHERE id = ANY(ARRAY(SELECT id FROM next))
      )
      SELECT due_at AS "dueAt", id FROM next ORDER BY 1, 2`;
    if (moved.length > 0) {
      await announce(ctx, tx, newsOf([{ endpointId, organizationId }], 'asked', now));
    }
    return moved;
  }

  let count = 0;
  // An extra attempt that fails meanwhile returns to a place that has been passed.
  let last: Place | undefined = placeAt(now);
  while (last !== undefined) {
    const after: Place = last;
    const moved = await ctx.db.$transaction((tx) => step(tx, after));
    count += moved.length;
    last = moved[ROWS_PER_STEP - 1];
  }
  return count;
}
