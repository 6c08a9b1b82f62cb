import type { Actor } from '@/lib/access/actor';
import { reachEndpoint } from '@/lib/access/reach';
import type { Context } from '@/lib/context';
import { openWindow } from '@/lib/delivery/summaries/change-window';
import { readEndpointView, type EndpointView } from './endpoint-view';
import { recordEndpointChange } from '@/lib/audit/record-endpoint-change';
import { cancelQueued, startEpoch } from '@/lib/delivery/changes';
import { lockEndpoint } from '@/lib/delivery/store/locks';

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
    await startEpoch(ctx, tx, endpoint, { clearFailure: true });
    await openWindow(tx, endpoint.id, ctx.clock.now());
    await recordEndpointChange(ctx, tx, actor, endpoint, 'endpoint_resumed');
  });
  return readEndpointView(ctx, actor, reached.id);
}
