import type { Actor } from '@/lib/domain/actor';
import type { Queryable, Row } from '@/lib/infra/database';
import { reachEndpoint, type EndpointWithOrganization } from '../access/reach';
import type { Context } from '../context';
import { closeWindowEarly } from '../summaries/change-window';
import { cancelQueued } from './cancel-queued';
import { readEndpointView, type EndpointView } from './endpoint-view';
import { lockEndpoint } from './lock-endpoint';
import { recordEndpointChange } from './record-endpoint-change';
import { stopSending } from './stop-sending';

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
