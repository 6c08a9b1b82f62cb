// What a person can do to an endpoint that has trouble: pause it, resume it, or retry now.
import { reachEndpoint, type Actor } from '@/lib/access';
import type { Context } from '@/lib/context';
import {
  bringRetriesForward,
  cancelQueued,
  lockEndpoint,
  openWindow,
  pauseLocked,
  startEpoch,
} from '@/lib/delivery';
import { readEndpointView, type EndpointView } from './endpoint-view';
import { recordEndpointChange } from '@/lib/audit';

export async function pauseEndpoint(ctx: Context, actor: Actor, id: string): Promise<EndpointView> {
  const reached = await reachEndpoint(ctx, actor, id, 'manage_endpoints');

  await ctx.db.$transaction(async (tx) => {
    const { endpoint } = await lockEndpoint(tx, reached);
    if (endpoint.pausedAt === null) await pauseLocked(ctx, tx, actor, endpoint, 'manual');
  });
  await cancelQueued(ctx, reached.id);
  return readEndpointView(ctx, actor, reached.id);
}

/** Returns whether it was paused. */
export async function resumeIfPaused(ctx: Context, actor: Actor, id: string): Promise<boolean> {
  const reached = await reachEndpoint(ctx, actor, id, 'manage_endpoints');

  // Resume replays nothing unasked, so the pause must have finished its cancelling first.
  await cancelQueued(ctx, reached.id);
  return ctx.db.$transaction(async (tx) => {
    const { endpoint } = await lockEndpoint(tx, reached);
    if (endpoint.pausedAt === null) return false;

    await tx.endpoint.update({
      where: { id: endpoint.id },
      data: { pausedAt: null, pauseReason: null },
    });
    await startEpoch(ctx, tx, endpoint, { clearFailure: true });
    await openWindow(tx, endpoint.id, ctx.clock.now());
    await recordEndpointChange(ctx, tx, actor, endpoint, 'endpoint_resumed');
    return true;
  });
}

export async function resumeEndpoint(
  ctx: Context,
  actor: Actor,
  id: string,
): Promise<EndpointView> {
  await resumeIfPaused(ctx, actor, id);
  return readEndpointView(ctx, actor, id);
}

/** Retry now, for all deliveries or for one. `count` is the number of deliveries that get an extra attempt. */
export async function retryEndpoint(
  ctx: Context,
  actor: Actor,
  id: string,
  deliveryId?: string,
): Promise<{ count: number }> {
  const endpoint = await reachEndpoint(ctx, actor, id, 'resend');
  const count = await bringRetriesForward(ctx, endpoint, { asExtra: true, deliveryId });
  await recordEndpointChange(ctx, ctx.db, actor, endpoint, 'endpoint_retried', { count });
  return { count };
}
