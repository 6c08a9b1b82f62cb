import { reachEndpoint, type Actor } from '@/lib/access';
import type { Context } from '@/lib/context';
import { cancelQueued, closeWindowEarly, lockEndpoint, stopSending } from '@/lib/delivery';
import { recordEndpointChange } from '@/lib/audit';
import type { Row } from '@/lib/platform/database/database';
import { sealUrl } from './seal-settings';
import { noSecurity, sealSecurity } from './receiver-security/settings';

export async function deleteEndpoint(ctx: Context, actor: Actor, id: string): Promise<void> {
  await removeEndpoint(ctx, actor, await reachEndpoint(ctx, actor, id, 'manage_endpoints'));
}

/**
 * The history stays. Of the URL only the origin does, and no header, credential or secret. The caller has
 * authorized the actor.
 */
export async function removeEndpoint(
  ctx: Context,
  actor: Actor,
  reached: Row.Endpoint,
): Promise<void> {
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
        ...sealSecurity(ctx, noSecurity),
        secrets: { deleteMany: {} },
        deletedAt: now,
      },
    });
    await stopSending(ctx, tx, endpoint, { clearFailure: true });
    await recordEndpointChange(ctx, tx, actor, endpoint, 'endpoint_deleted');
  });
  await cancelQueued(ctx, reached.id);
}
