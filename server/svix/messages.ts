// A message is an event, and its eventId is the vendor's own id for it.
import { z } from 'zod';
import {
  getMessage,
  listMessageDeliveries,
  listMessages,
  type MessageFilter,
  type MessageView,
  type TriedDelivery,
} from '@/lib/history';
import { eraseEvents } from '@/lib/operations';
import { isEventId, timeOfEventId } from '@/lib/values/ids';
import type { Stretch } from '@/lib/values/page';
import { bodyOfData, isJsonObject } from '@/lib/values/raw-body';
import { fromMessageId, toMessageId } from '@/lib/values/svix-ids';
import { deliveryStatuses, type DeliveryStatus } from '@/lib/values/vocabulary';
import { jsonAnswer, noContent, type Answer } from '../http/answer';
import { RawJson } from '../http/write-json';
import { findApplication } from './applications';
import { applicationOf, readQuery, type Call, type Operation } from './call';
import { endpointsOf, findEndpoint, toEndpoint } from './endpoints';
import { invalidIterator } from './errors';
import { answerList, contentQuery, historyQuery, idOf, pageQuery, stretchOf } from './lists';

const statusNumbers = { success: 0, pending: 1, fail: 2, sending: 3 };
type StatusText = keyof typeof statusNumbers;

/** Of a delivery that has been tried. */
const statusTexts: Record<DeliveryStatus, StatusText> = {
  delivered: 'success',
  pending: 'sending',
  failed: 'fail',
  cancelled: 'fail',
};

export const statusInput = z.coerce.number().int().min(0).max(statusNumbers.sending).optional();

export function toStatus(statusText: StatusText): { status: number; statusText: StatusText } {
  return { status: statusNumbers[statusText], statusText };
}

/** Clients take only an object, so a raw body that is none is shown as it is stored. */
function payloadOf(data: string | null): string {
  if (data === null) return '{"expired":true}';
  const body = bodyOfData(data);
  return body === data || isJsonObject(body) ? body : data;
}

export function toMessage(
  view: MessageView,
  withContent: boolean,
): { id: string } & Record<string, unknown> {
  return {
    id: toMessageId(view.id),
    eventId: view.externalId,
    eventType: view.type,
    channels: view.channels.length > 0 ? view.channels : null,
    payload: new RawJson(withContent ? payloadOf(view.data) : '{}'),
    timestamp: timeOfEventId(view.id).toISOString(),
  };
}

export function findMessage(call: Call): Promise<MessageView> {
  return getMessage(call.ctx, call.actor, applicationOf(call), fromMessageId(call.params.message));
}

export function deliveriesOf(call: Call, messages: MessageView[]): Promise<TriedDelivery[]> {
  return listMessageDeliveries(call.ctx, call.actor, applicationOf(call), messages.map(idOf));
}

function readMessages(
  call: Call,
  { event_types: types, channel, after, before }: z.output<typeof historyQuery>,
  stretch: Stretch<string>,
  triedAt?: MessageFilter['triedAt'],
): Promise<MessageView[]> {
  const filter = { types, channel, after, before, triedAt };
  const beyond = stretch.beyond && fromMessageId(stretch.beyond);
  if (beyond !== null && !isEventId(beyond)) throw invalidIterator();
  return listMessages(call.ctx, call.actor, applicationOf(call), filter, { ...stretch, beyond });
}

function findTried(
  deliveries: TriedDelivery[],
  eventId: string,
  endpointId: string,
): TriedDelivery | undefined {
  return deliveries.find(
    (each) => each.eventId === eventId && each.endpointId === endpointId && each.attemptCount > 0,
  );
}

function toProgress({ status, dueAt }: TriedDelivery): object {
  return { ...toStatus(statusTexts[status]), nextAttempt: dueAt?.toISOString() ?? null };
}

export const messageOperations: Operation[] = [
  {
    method: 'GET',
    path: '/app/:app/msg',
    permission: 'read',
    handle(call: Call): Promise<Answer> {
      const query = readQuery(call, historyQuery);
      return answerList(query, {
        usualOrder: 'descending',
        read: async (stretch) =>
          (await readMessages(call, query, stretch)).map((view) =>
            toMessage(view, query.with_content),
          ),
        iteratorOf: idOf,
      });
    },
  },
  {
    method: 'GET',
    path: '/app/:app/msg/:message',
    permission: 'read',
    async handle(call: Call): Promise<Answer> {
      const { with_content: withContent } = readQuery(call, contentQuery);
      return jsonAnswer(200, toMessage(await findMessage(call), withContent));
    },
  },
  {
    method: 'DELETE',
    path: '/app/:app/msg/:message/content',
    permission: 'withdraw_events',
    async handle(call: Call): Promise<Answer> {
      const { externalId: organization } = await findApplication(call);
      const { id } = await findMessage(call);
      await eraseEvents(call.ctx, call.actor, { organization, ids: [id] });
      return noContent;
    },
  },
  {
    method: 'GET',
    path: '/app/:app/endpoint/:endpoint/msg',
    permission: 'read',
    async handle(call: Call): Promise<Answer> {
      const query = readQuery(call, historyQuery.extend({ status: statusInput }));
      const { id: endpointId } = await findEndpoint(call);
      const statuses = deliveryStatuses.filter(
        (status) =>
          query.status === undefined || query.status === statusNumbers[statusTexts[status]],
      );
      return answerList(query, {
        usualOrder: 'descending',
        async read(stretch) {
          const messages = await readMessages(call, query, stretch, { endpointId, statuses });
          const deliveries = await deliveriesOf(call, messages);
          return messages.flatMap((view) => {
            const delivery = findTried(deliveries, view.id, endpointId);
            return delivery
              ? { ...toMessage(view, query.with_content), ...toProgress(delivery) }
              : [];
          });
        },
        iteratorOf: idOf,
      });
    },
  },
  {
    method: 'GET',
    path: '/app/:app/msg/:message/endpoint',
    permission: 'read',
    async handle(call: Call): Promise<Answer> {
      const message = await findMessage(call);
      const deliveries = await deliveriesOf(call, [message]);
      const tried = (await endpointsOf(call)).flatMap((endpoint) => {
        const delivery = findTried(deliveries, message.id, endpoint.id);
        if (delivery === undefined) return [];
        // Here Svix gives the result of the last attempt, also while a retry is to come.
        const result = toStatus(delivery.status === 'delivered' ? 'success' : 'fail');
        return { ...toEndpoint(endpoint), ...toProgress(delivery), ...result };
      });
      return answerList(readQuery(call, pageQuery), {
        usualOrder: 'ascending',
        read: (stretch) => stretchOf(tried, idOf, stretch),
        iteratorOf: idOf,
      });
    },
  },
];
