import type { Actor } from '@/lib/access';
import { recordEndpointChange } from '@/lib/audit';
import type { Context } from '@/lib/context';
import { lockEndpoint, markSkipped, reviseLane, takesTurns } from '@/lib/delivery';
import { Refusal } from '@/lib/values/refusal';
import { reachEndpointOf } from './reach-delivery';

function notSkippable(reason: string, message: string): Refusal {
  return new Refusal('not_skippable', message, { reason });
}

/** Gives up a pending delivery of an ordered endpoint, so that the next of its key goes. */
export async function skipDelivery(ctx: Context, actor: Actor, id: string): Promise<void> {
  const reached = await reachEndpointOf(ctx, actor, id, 'manage_endpoints');

  await ctx.db.$transaction(async (tx) => {
    const { endpoint } = await lockEndpoint(tx, reached, { includeDeleted: true });
    if (!takesTurns(endpoint)) {
      const message =
        'Nothing waits for this delivery, because its endpoint is not ordered, or is in poll mode.';
      throw notSkippable('skip_unordered', message);
    }
    if (!(await markSkipped(tx, id, ctx.clock.now()))) {
      throw notSkippable('skip_ended', 'This delivery has ended, so nothing waits for it.');
    }
    await reviseLane(ctx, tx, endpoint);
    await recordEndpointChange(ctx, tx, actor, endpoint, 'delivery_skipped', { deliveryId: id });
  });
}
