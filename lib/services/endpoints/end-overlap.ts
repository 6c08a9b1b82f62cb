import type { Actor } from '@/lib/domain/actor';
import { reachEndpoint } from '../access/reach';
import type { Context } from '../context';
import { readEndpointView, type EndpointView } from './endpoint-view';
import { lockEndpoint, reviseLane } from './lock-endpoint';
import { recordEndpointChange } from './record-endpoint-change';

/** From now on only the newest secret signs. */
export async function endOverlap(ctx: Context, actor: Actor, id: string): Promise<EndpointView> {
  const endpoint = await reachEndpoint(ctx, actor, id, 'manage_endpoints');

  await ctx.db.$transaction(async (tx) => {
    await lockEndpoint(tx, endpoint);
    const { count } = await tx.endpointSecret.deleteMany({
      where: { endpointId: endpoint.id, expiresAt: { not: null } },
    });
    if (count === 0) return;
    await reviseLane(tx, endpoint.id);
    await recordEndpointChange(ctx, tx, actor, endpoint, 'overlap_ended');
  });
  return readEndpointView(ctx, actor, endpoint.id);
}
