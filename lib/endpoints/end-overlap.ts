import type { Actor } from '@/lib/access/actor';
import { reachEndpoint } from '@/lib/access/reach';
import type { Context } from '@/lib/context';
import { readEndpointView, type EndpointView } from './endpoint-view';
import { lockEndpoint, reviseLane } from '@/lib/delivery/lock-endpoint';
import { recordEndpointChange } from '@/lib/audit/record-endpoint-change';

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
