import type { Actor } from '@/lib/access/actor';
import { uuidFloor } from '@/lib/values/ids';
import { reachEndpoint } from '@/lib/access/reach';
import type { Context } from '@/lib/context';
import { recordEndpointChange } from '@/lib/audit/record-endpoint-change';

/** Recording an attempt may have to wait for a step, and all of a worker's lanes with it. */
const ROWS_PER_STEP = 2000;

/** Where a delivery stood in its endpoint's queue. */
interface Place {
  background: boolean;
  dueAt: Date;
  id: string;
}

/**
 * Makes all that awaits a retry due now, and returns how many deliveries that is. An extra attempt
 * remembers the scheduled time, to return to if it fails. A locked row is being cancelled.
 */
export async function bringRetriesForward(
  ctx: Context,
  endpointId: string,
  { asExtra }: { asExtra: boolean },
): Promise<number> {
  const now = ctx.clock.now();
  let count = 0;
  // An extra attempt that fails meanwhile returns to a place that has been passed.
  let last: Place | undefined = { background: false, dueAt: now, id: uuidFloor(new Date(0)) };

  while (last !== undefined) {
    const moved: Place[] = await ctx.db.$queryRaw`
      WITH next AS MATERIALIZED (
        SELECT background, due_at, id FROM deliveries
        WHERE endpoint_id = ${endpointId}::uuid AND status = 'pending' AND due_at > ${now}
          AND (background, due_at, id) > (${last.background}, ${last.dueAt}, ${last.id}::uuid)
        ORDER BY background, due_at, id
        LIMIT ${ROWS_PER_STEP} FOR NO KEY UPDATE SKIP LOCKED
      ),
      moved AS (
        UPDATE deliveries SET due_at = ${now}, scheduled_at = CASE WHEN ${asExtra} THEN due_at END
        WHERE id = ANY(ARRAY(SELECT id FROM next))
      )
      SELECT background, due_at AS "dueAt", id FROM next ORDER BY 1, 2, 3`;
    count += moved.length;
    last = moved[ROWS_PER_STEP - 1];
  }

  if (count > 0) await ctx.queue.wakeLanes([endpointId]);
  return count;
}

/** Retry now. `count` is the number of deliveries that get an extra attempt. */
export async function retryEndpoint(
  ctx: Context,
  actor: Actor,
  id: string,
): Promise<{ count: number }> {
  const endpoint = await reachEndpoint(ctx, actor, id, 'resend');
  const count = await bringRetriesForward(ctx, endpoint.id, { asExtra: true });
  await recordEndpointChange(ctx, ctx.db, actor, endpoint, 'endpoint_retried', { count });
  return { count };
}
