import type { Actor } from '@/lib/domain/actor';
import { reachEndpoint } from '../access/reach';
import type { Context } from '../context';
import { stopRecoveries } from '../recovery/stop-recoveries';
import { closeWindowEarly } from '../summaries/change-window';
import { cancelQueued, cancelSome } from './cancel-queued';
import { lockEndpoint, startEpoch } from './lock-endpoint';
import { recordEndpointChange } from './record-endpoint-change';
import { sealUrl } from './seal-settings';

/** The history stays. Of the URL only the origin does, and no header or secret. */
export async function deleteEndpoint(ctx: Context, actor: Actor, id: string): Promise<void> {
  const reached = await reachEndpoint(ctx, actor, id, 'manage_endpoints');

  await ctx.db.$transaction(async (tx) => {
    const { endpoint } = await lockEndpoint(tx, reached);
    const now = ctx.clock.now();
    await closeWindowEarly(ctx, tx, endpoint, now);
    await tx.endpoint.update({
      where: { id: endpoint.id },
      data: {
        ...sealUrl(ctx, { url: endpoint.urlOrigin, origin: endpoint.urlOrigin }),
        headersEncrypted: null,
        headerNames: [],
        secrets: { deleteMany: {} },
        deletedAt: now,
      },
    });
    await startEpoch(tx, endpoint.id, { clearFailure: true });
    await stopRecoveries(tx, endpoint.id, now);
    await cancelSome(tx, endpoint.id, now);
    await recordEndpointChange(ctx, tx, actor, endpoint, 'endpoint_deleted');
  });
  await cancelQueued(ctx, reached.id);
}
