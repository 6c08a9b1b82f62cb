import { getDelivery, listDeliveries, listDeliveriesQuery } from '@/lib/history';
import { resendDelivery, skipDelivery } from '@/lib/recovery';
import { jsonAnswer, type Answer } from '../../http/answer';
import { listOf, toList } from '../resources/common';
import {
  deliveryDetailResource,
  deliveryResource,
  toDelivery,
  toDeliveryDetail,
} from '../resources/delivery';
import type { Call, RouteGroup } from '../route';

async function answerDelivery({ ctx, actor, params }: Call): Promise<Answer> {
  return jsonAnswer(200, toDeliveryDetail(await getDelivery(ctx, actor, params.id)));
}

export const deliveryRoutes: RouteGroup = {
  name: 'Deliveries',
  description: 'A delivery is one body for one endpoint. An attempt is one POST of it.',
  routes: [
    {
      operationId: 'listDeliveries',
      method: 'GET',
      path: '/deliveries',
      summary: 'List deliveries',
      permission: 'read',
      query: listDeliveriesQuery.omit({ product: true }),
      answers: { 200: listOf(deliveryResource) },
      async handle({ ctx, actor, query }: Call): Promise<Answer> {
        return jsonAnswer(200, toList(await listDeliveries(ctx, actor, query), toDelivery));
      },
    },
    {
      operationId: 'getDelivery',
      method: 'GET',
      path: '/deliveries/{id}',
      summary: 'Get a delivery',
      permission: 'read',
      answers: { 200: deliveryDetailResource },
      handle: answerDelivery,
    },
    {
      operationId: 'resendDelivery',
      method: 'POST',
      path: '/deliveries/{id}/resend',
      summary: 'Resend a delivery',
      description:
        'Sends an ended delivery again, with the same id and body and a new retry schedule. If the ' +
        'format has changed, or a batch has lost some of its events, a new delivery replaces it.',
      permission: 'resend',
      answers: { 200: deliveryDetailResource },
      refusals: ['endpoint_paused', 'not_resendable'],
      async handle(call: Call): Promise<Answer> {
        await resendDelivery(call.ctx, call.actor, call.params.id);
        return answerDelivery(call);
      },
    },
    {
      operationId: 'skipDelivery',
      method: 'POST',
      path: '/deliveries/{id}/skip',
      summary: 'Skip a delivery',
      description:
        'Cancels a pending delivery of an ordered endpoint, so that the next one with its ordering key is sent. ' +
        'It can still be resent or recovered.',
      permission: 'manage_endpoints',
      answers: { 200: deliveryDetailResource },
      refusals: ['not_skippable'],
      async handle(call: Call): Promise<Answer> {
        await skipDelivery(call.ctx, call.actor, call.params.id);
        return answerDelivery(call);
      },
    },
  ],
};
