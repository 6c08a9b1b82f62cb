import type { Queryable } from '@/lib/platform/database/database';
import type { Context } from '@/lib/context';
import { lockLane } from './lock-endpoint';

/** Few enough that other endpoints, whose results share a statement with this one's, hardly wait. */
const ROWS_PER_STEP = 2000;

/**
 * If the endpoint is paused or deleted, ends some of its pending deliveries and waiting events.
 * Returns whether more may be left. Call it under the lane's lock.
 */
export async function cancelSome(tx: Queryable, endpointId: string, now: Date): Promise<boolean> {
  const endpoint = await tx.endpoint.findUnique({ where: { id: endpointId } });
  if (endpoint === null || (endpoint.pausedAt ?? endpoint.deletedAt) === null) return false;
  const isPaused = endpoint.pausedAt !== null;

  const deliveries = await tx.$executeRaw`
    UPDATE deliveries
    SET status = 'cancelled', cancel_reason = ${isPaused ? 'paused' : 'deleted'}::cancel_reason,
        due_at = NULL, scheduled_at = NULL, ended_at = ${now}
    WHERE id = ANY(ARRAY(
      SELECT id FROM deliveries WHERE endpoint_id = ${endpointId}::uuid AND status = 'pending'
      ORDER BY background, due_at LIMIT ${ROWS_PER_STEP}
    ))`;
  const events = await tx.$executeRaw`
    UPDATE outcomes
    SET decision = ${isPaused ? 'paused' : 'cancelled'}::decision, since = ${endpoint.pausedAt}
    WHERE endpoint_id = ${endpointId}::uuid AND event_id = ANY(ARRAY(
      SELECT event_id FROM outcomes WHERE endpoint_id = ${endpointId}::uuid AND decision = 'waiting'
      ORDER BY event_id LIMIT ${ROWS_PER_STEP}
    ))`;
  return deliveries === ROWS_PER_STEP || events === ROWS_PER_STEP;
}

/** Ends all that a paused or deleted endpoint has queued, a short transaction at a time. */
export async function cancelQueued(ctx: Context, endpointId: string): Promise<void> {
  let mayBeMore = true;
  while (mayBeMore) {
    mayBeMore = await ctx.db.$transaction(async (tx) => {
      await lockLane(tx, endpointId);
      return cancelSome(tx, endpointId, ctx.clock.now());
    });
  }
}
