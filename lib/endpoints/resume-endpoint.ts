import type { Actor } from '@/lib/access/actor';
import { reachEndpoint } from '@/lib/access/reach';
import type { Context } from '@/lib/context';
import { openWindow } from '@/lib/delivery/summaries/change-window';
import { cancelQueued } from '@/lib/delivery/cancel-queued';
import { readEndpointView, type EndpointView } from './endpoint-view';
import { lockEndpoint, startEpoch } from '@/lib/delivery/lock-endpoint';
import { recordEndpointChange } from '@/lib/audit/record-endpoint-change';

export async function resumeEndpoint(
  ctx: Context,
  actor: Actor,
  id: string,
): Promise<EndpointView> {
  const reached = await reachEndpoint(ctx, actor, id, 'manage_endpoints');

  // Resume replays nothing unasked, so the pause must have finished its cancelling first.
  await cancelQueued(ctx, reached.id);
  await ctx.db.$transaction(async (tx) => {
    const { endpoint } = await lockEndpoint(tx, reached);
    if (endpoint.pausedAt === null) return;

    await tx.endpoint.update({
      where: { id: endpoint.id },
      data: { pausedAt: null, pauseReason: null },
    });
    await startEpoch(tx, endpoint.id, { clearFailure: true });
    await openWindow(tx, endpoint.id, ctx.clock.now());
    await recordEndpointChange(ctx, tx, actor, endpoint, 'endpoint_resumed');
  });
  return readEndpointView(ctx, actor, reached.id);
}
