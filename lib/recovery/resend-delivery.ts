import type { Actor } from '@/lib/access/actor';
import { isUuid } from '@/lib/values/ids';
import { authorize } from '@/lib/access/permissions';
import { notFound, Refusal } from '@/lib/values/refusal';
import type { Row } from '@/lib/platform/database/database';
import { authorizeKey } from '@/lib/access/reach';
import { endpointScope } from '@/lib/access/scope';
import type { Context } from '@/lib/context';
import { lockEndpoint, refuseIfPaused } from '@/lib/delivery/lock-endpoint';
import { recordEndpointChange } from '@/lib/audit/record-endpoint-change';
import { lockHistory } from '@/lib/delivery/lock-history';
import { freshSchedule } from '@/lib/delivery/fresh-schedule';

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
      select: { id: true, kind: true, format: true, status: true },
    });

    if (delivery === null) throw notFound('delivery');
    if (endpoint.deletedAt !== null) {
      throw notResendable('resend_deleted', 'The endpoint of this delivery has been deleted.');
    }
    if (delivery.kind === 'test') {
      throw notResendable('resend_test', 'A test is not resent. Send a new one.');
    }
    if (delivery.format !== endpoint.format) {
      const message = 'This delivery was made in a format that the endpoint no longer has.';
      throw notResendable('resend_other_format', message);
    }
    refuseIfPaused(endpoint);
    if (delivery.status === 'pending') {
      throw notResendable('resend_pending', 'This delivery is still being tried. Use Retry now.');
    }

    const data = freshSchedule(ctx.clock.now(), { background: false });
    await tx.delivery.updateMany({ where: { id }, data });
    await recordEndpointChange(ctx, tx, actor, endpoint, 'delivery_resent', {
      deliveryId: delivery.id,
    });
  });
  await ctx.queue.wakeLanes([reached.id]);
}
