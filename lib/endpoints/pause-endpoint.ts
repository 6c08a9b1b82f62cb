import type { Actor } from '@/lib/access/actor';
import type { Queryable, Row } from '@/lib/platform/database/database';
import { reachEndpoint, type EndpointWithOrganization } from '@/lib/access/reach';
import type { Context } from '@/lib/context';
import { closeWindowEarly } from '@/lib/delivery/summaries/change-window';
import { cancelQueued } from '@/lib/delivery/cancel-queued';
import { readEndpointView, type EndpointView } from './endpoint-view';
import { lockEndpoint } from '@/lib/delivery/lock-endpoint';
import { recordEndpointChange } from '@/lib/audit/record-endpoint-change';
import { stopSending } from '@/lib/delivery/stop-sending';

/** Pauses an endpoint under `lockEndpoint`. */
export async function pauseLocked(
  ctx: Context,
  tx: Queryable,
  actor: Actor,
  endpoint: EndpointWithOrganization,
  reason: Row.PauseReason,
): Promise<void> {
  const { id } = endpoint;
  const now = ctx.clock.now();
  await closeWindowEarly(ctx, tx, endpoint, now);
  await tx.endpoint.update({ where: { id }, data: { pausedAt: now, pauseReason: reason } });
  await stopSending(tx, id, now, { clearFailure: false });
  await recordEndpointChange(ctx, tx, actor, endpoint, 'endpoint_paused', { reason });
}

export async function pauseEndpoint(ctx: Context, actor: Actor, id: string): Promise<EndpointView> {
  const reached = await reachEndpoint(ctx, actor, id, 'manage_endpoints');

  await ctx.db.$transaction(async (tx) => {
    const { endpoint } = await lockEndpoint(tx, reached);
    if (endpoint.pausedAt === null) await pauseLocked(ctx, tx, actor, endpoint, 'manual');
  });
  await cancelQueued(ctx, reached.id);
  return readEndpointView(ctx, actor, reached.id);
}
