import { type Actor, type EndpointWithOrganization } from '@/lib/access';
import { notFound, Refusal } from '@/lib/values/refusal';
import type { Queryable, Row } from '@/lib/platform/database/database';
import { productById } from '@/lib/catalog';
import {
  eventIdsOf,
  findWithdrawn,
  lockEndpoint,
  lockHistory,
  readRemains,
  redraft,
  refuseIfPaused,
  sendAgain,
  type Remains,
} from '@/lib/delivery';
import type { Context } from '@/lib/context';
import { recordEndpointChange } from '@/lib/audit';
import { reachEndpointOf } from './reach-delivery';

function notResendable(reason: string, message: string): Refusal {
  return new Refusal('not_resendable', message, { reason });
}

/** Not if a part is recovered or withdrawn, or its body is made from events of which some are pruned. */
function isIntact(batch: Row.Delivery, remains: Remains): boolean {
  if (remains.isSplit || remains.holdsWithdrawn) return false;
  return batch.body !== null || remains.eventIds.length === batch.batchEventIds.length;
}

/** What is left of a batch that cannot go as it was goes in a new one. */
async function queueAgain(
  ctx: Context,
  tx: Queryable,
  endpoint: EndpointWithOrganization,
  delivery: Row.Delivery,
): Promise<void> {
  const [remains] = await readRemains(tx, [delivery.id]);
  if (remains?.eventIds.length === 0) {
    throw notResendable('resend_pruned', 'The events of this delivery are no longer kept.');
  }
  if (remains === undefined || isIntact(delivery, remains)) {
    return sendAgain(ctx, tx, endpoint, [delivery.id], 'asked');
  }

  const rest = {
    ...delivery,
    batchEventIds: remains.eventIds,
    details: { dropped: remains.dropped },
    isRepeat: delivery.isRepeat || delivery.status === 'delivered',
  };
  const product = productById(ctx.products, endpoint.organization.productId);
  await redraft(ctx, tx, product, endpoint, [rest], 'asked');
}

/** Sends an ended delivery again on a fresh retry schedule, as a rule with the same id and bytes. */
export async function resendDelivery(ctx: Context, actor: Actor, id: string): Promise<void> {
  const reached = await reachEndpointOf(ctx, actor, id, 'resend');

  await ctx.db.$transaction(async (tx) => {
    await lockHistory(tx, reached.organizationId);
    const { endpoint } = await lockEndpoint(tx, reached, { includeDeleted: true });
    const delivery = await tx.delivery.findUnique({ where: { id } });

    if (delivery === null) throw notFound('delivery');
    if (endpoint.deletedAt !== null) {
      throw notResendable('resend_deleted', 'The endpoint of this delivery has been deleted.');
    }
    if (delivery.kind === 'test') {
      throw notResendable('resend_test', 'A test is not resent. Send a new one.');
    }
    const eventIds = eventIdsOf(delivery);
    if (eventIds.length > 0 && (await findWithdrawn(tx, eventIds)).size === eventIds.length) {
      throw notResendable('resend_withdrawn', 'What this delivery holds has been withdrawn.');
    }
    if (delivery.isReplaced) {
      const successor = delivery.replacedBy ? `delivery ${delivery.replacedBy}` : 'a summary';
      throw notResendable('resend_replaced', `This delivery has been replaced by ${successor}.`);
    }
    refuseIfPaused(endpoint);
    if (delivery.status === 'pending') {
      throw notResendable('resend_pending', 'This delivery is still being tried. Use Retry now.');
    }

    await queueAgain(ctx, tx, endpoint, delivery);
    await recordEndpointChange(ctx, tx, actor, endpoint, 'delivery_resent', {
      deliveryId: delivery.id,
    });
  });
}
