import type { Actor } from '@/lib/access/actor';
import { reachEndpoint } from '@/lib/access/reach';
import type { Context } from '@/lib/context';
import { recordEndpointChange } from '@/lib/audit/record-endpoint-change';
import { bringRetriesForward } from '@/lib/delivery/store/requeue';

/** Retry now. `count` is the number of deliveries that get an extra attempt. */
export async function retryEndpoint(
  ctx: Context,
  actor: Actor,
  id: string,
): Promise<{ count: number }> {
  const endpoint = await reachEndpoint(ctx, actor, id, 'resend');
  const count = await bringRetriesForward(ctx, endpoint, { asExtra: true });
  await recordEndpointChange(ctx, ctx.db, actor, endpoint, 'endpoint_retried', { count });
  return { count };
}
