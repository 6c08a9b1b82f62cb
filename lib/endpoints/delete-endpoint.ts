import { reachEndpoint, type Actor } from '@/lib/access';
import type { Context } from '@/lib/context';
import { cancelQueued, closeWindowEarly, lockEndpoint, stopSending } from '@/lib/delivery';
import { recordEndpointChange } from '@/lib/audit';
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
    await stopSending(ctx, tx, endpoint, { clearFailure: true });
    await recordEndpointChange(ctx, tx, actor, endpoint, 'endpoint_deleted');
  });
  await cancelQueued(ctx, reached.id);
}
