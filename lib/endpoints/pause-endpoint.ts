import type { Actor } from '@/lib/access/actor';
import { reachEndpoint } from '@/lib/access/reach';
import type { Context } from '@/lib/context';
import { cancelQueued, pauseLocked } from '@/lib/delivery/changes';
import { lockEndpoint } from '@/lib/delivery/store/locks';
import { readEndpointView, type EndpointView } from './endpoint-view';

export async function pauseEndpoint(ctx: Context, actor: Actor, id: string): Promise<EndpointView> {
  const reached = await reachEndpoint(ctx, actor, id, 'manage_endpoints');

  await ctx.db.$transaction(async (tx) => {
    const { endpoint } = await lockEndpoint(tx, reached);
    if (endpoint.pausedAt === null) await pauseLocked(ctx, tx, actor, endpoint, 'manual');
  });
  await cancelQueued(ctx, reached.id);
  return readEndpointView(ctx, actor, reached.id);
}
