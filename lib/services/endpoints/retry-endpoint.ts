import type { Actor } from '@/lib/domain/actor';
import { reachEndpoint } from '../access/reach';
import type { Context } from '../context';
import { recordEndpointChange } from './record-endpoint-change';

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
  const count = await ctx.db.$executeRaw`
    UPDATE deliveries SET due_at = ${now}, scheduled_at = CASE WHEN ${asExtra} THEN due_at END
    WHERE id = ANY(ARRAY(
      SELECT id FROM deliveries
      WHERE endpoint_id = ${endpointId}::uuid AND status = 'pending' AND due_at > ${now}
      FOR NO KEY UPDATE SKIP LOCKED
    ))`;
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
