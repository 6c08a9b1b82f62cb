import type { Actor } from '@/lib/access/actor';
import { isUuid } from '@/lib/values/ids';
import { authorize } from '@/lib/access/permissions';
import { notFound, Refusal } from '@/lib/values/refusal';
import type { Row } from '@/lib/platform/database/database';
import { authorizeKey } from '@/lib/access/reach';
import { endpointScope } from '@/lib/access/scope';
import type { Context } from '@/lib/context';
import { recordEndpointChange } from '@/lib/audit/record-endpoint-change';
import { lockEndpoint, lockHistory } from '@/lib/delivery/store/locks';
import { refuseIfPaused } from '@/lib/delivery/changes';
import { sendAgain } from '@/lib/delivery/store/requeue';

async function reachEndpointOf(ctx: Context, actor: Actor, id: string): Promise<Row.Endpoint> {
  authorizeKey(actor, 'resend');
  const delivery = isUuid(id)
    ? await ctx.db.delivery.findUnique({ where: { id }, select: { endpointId: true } })
    : null;
  if (delivery === null) throw notFound('delivery');

  const endpoint = await ctx.db.endpoint.findFirst({
    where: { id: delivery.endpointId, ...endpointScope(actor) },
  });
  if (endpoint === null) throw notFound('delivery');
  authorize(actor, 'resend', endpoint.organizationId);
  return endpoint;
}

function notResendable(reason: string, message: string): Refusal {
  return new Refusal('not_resendable', message, { reason });
}

/** Sends an ended delivery again, with the same id and bytes, on a fresh retry schedule. */
export async function resendDelivery(ctx: Context, actor: Actor, id: string): Promise<void> {
  const reached = await reachEndpointOf(ctx, actor, id);

  await ctx.db.$transaction(async (tx) => {
    await lockHistory(tx, reached.organizationId);
    const { endpoint } = await lockEndpoint(tx, reached, { includeDeleted: true });
    const delivery = await tx.delivery.findUnique({
      where: { id },
      select: { id: true, kind: true, status: true },
    });

    if (delivery === null) throw notFound('delivery');
    if (endpoint.deletedAt !== null) {
      throw notResendable('resend_deleted', 'The endpoint of this delivery has been deleted.');
    }
    if (delivery.kind === 'test') {
      throw notResendable('resend_test', 'A test is not resent. Send a new one.');
    }
    refuseIfPaused(endpoint);
    if (delivery.status === 'pending') {
      throw notResendable('resend_pending', 'This delivery is still being tried. Use Retry now.');
    }

    await sendAgain(ctx, tx, endpoint, [id], 'asked');
    await recordEndpointChange(ctx, tx, actor, endpoint, 'delivery_resent', {
      deliveryId: delivery.id,
    });
  });
}
