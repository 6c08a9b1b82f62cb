import type { Actor } from '@/lib/access/actor';
import { reachEndpoint } from '@/lib/access/reach';
import type { Context } from '@/lib/context';
import type { Queryable } from '@/lib/platform/database/database';
import type { FromForm } from '@/lib/values/edit';
import { Refusal } from '@/lib/values/refusal';
import { readEndpointView, type EndpointView } from './endpoint-view';
import { recordEndpointChange } from '@/lib/audit/record-endpoint-change';
import { lockEndpoint } from '@/lib/delivery/store/locks';
import { reviseLane } from '@/lib/delivery/changes';

export function secretReplaced(): Refusal {
  const message = 'Someone else has made a new secret in the meantime.';
  return new Refusal('conflict', message, { reason: 'secret_replaced' });
}

/** A choice about the secrets that a form showed must not cut off a receiver that has another. */
export async function refuseIfRotatedMeanwhile(
  tx: Queryable,
  endpointId: string,
  { seen }: FromForm,
): Promise<void> {
  if (seen === undefined) return;
  const newest = await tx.endpointSecret.findFirst({ where: { endpointId, expiresAt: null } });
  if (newest?.id !== seen.secret) throw secretReplaced();
}

/** From now on only the newest secret signs. */
export async function endOverlap(
  ctx: Context,
  actor: Actor,
  id: string,
  form: FromForm = {},
): Promise<EndpointView> {
  const endpoint = await reachEndpoint(ctx, actor, id, 'manage_endpoints');

  await ctx.db.$transaction(async (tx) => {
    await lockEndpoint(tx, endpoint);
    await refuseIfRotatedMeanwhile(tx, endpoint.id, form);
    const { count } = await tx.endpointSecret.deleteMany({
      where: { endpointId: endpoint.id, expiresAt: { not: null } },
    });
    if (count === 0) return;
    await reviseLane(ctx, tx, endpoint);
    await recordEndpointChange(ctx, tx, actor, endpoint, 'overlap_ended');
  });
  return readEndpointView(ctx, actor, endpoint.id);
}
