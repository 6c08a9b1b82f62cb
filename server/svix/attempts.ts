import { z } from 'zod';
import type { EndpointView } from '@/lib/endpoints';
import { listAttempts, type AttemptFilter, type MessageAttempt } from '@/lib/history';
import { eraseAnswer } from '@/lib/operations';
import { notFound } from '@/lib/values/refusal';
import {
  fromAttemptId,
  toAttemptId,
  toMessageId,
  toSvixEndpointId,
  type AttemptRef,
} from '@/lib/values/svix-ids';
import { jsonAnswer, noContent, type Answer } from '../http/answer';
import { applicationOf, readQuery, type Call, type Operation } from './call';
import { endpointsOf, pickEndpoint } from './endpoints';
import { invalidIterator } from './errors';
import { answerList, historyQuery, idOf } from './lists';
import { findMessage, statusInput, toStatus } from './messages';

const attemptsQuery = historyQuery.extend({
  status: statusInput,
  status_code_class: z.coerce.number().min(0).max(500).multipleOf(100).optional(),
  endpoint_id: z.string().optional(),
});

function toAttempt(
  attempt: MessageAttempt,
  endpoints: EndpointView[],
  withContent: boolean,
): { id: string } & Record<string, unknown> {
  return {
    id: toAttemptId(attempt),
    msgId: toMessageId(attempt.eventId),
    endpointId: toSvixEndpointId(attempt.endpointId),
    url: endpoints.find(({ id }) => id === attempt.endpointId)?.url ?? attempt.origin,
    ...toStatus(attempt.cause === null ? 'success' : 'fail'),
    response: withContent
      ? ((attempt.status === null ? attempt.error : attempt.response) ?? '')
      : '{}',
    responseStatusCode: attempt.status ?? 0,
    responseDurationMs: attempt.durationMs,
    triggerType: Number(attempt.wasAsked),
    timestamp: attempt.startedAt.toISOString(),
  };
}

function readIterator(iterator: string): AttemptRef {
  const attempt = fromAttemptId(iterator);
  if (attempt === null) throw invalidIterator();
  return attempt;
}

async function answerAttempts(call: Call, eventId?: string): Promise<Answer> {
  const query = readQuery(call, attemptsQuery);
  const { status, channel, after, before } = query;
  const endpoints = await endpointsOf(call);
  const endpoint = eventId === undefined ? call.params.endpoint : query.endpoint_id;
  const filter: AttemptFilter = {
    ...{ eventId, channel, after, before },
    endpointId: endpoint === undefined ? undefined : pickEndpoint(endpoints, endpoint).id,
    types: query.event_types,
    statusClass: query.status_code_class,
    succeeded: status === undefined ? undefined : status === toStatus('success').status,
  };
  // An attempt is recorded once it has ended, so none is pending or sending.
  const hasNone = filter.succeeded === false && status !== toStatus('fail').status;

  return answerList(query, {
    usualOrder: 'descending',
    async read(stretch) {
      if (hasNone) return [];
      const beyond = stretch.beyond === null ? null : readIterator(stretch.beyond);
      const attempts = await listAttempts(call.ctx, call.actor, applicationOf(call), filter, {
        ...stretch,
        beyond,
      });
      return attempts.map((attempt) => toAttempt(attempt, endpoints, query.with_content));
    },
    iteratorOf: idOf,
  });
}

async function findAttempt(call: Call): Promise<MessageAttempt> {
  const { id: eventId } = await findMessage(call);
  const attempt = fromAttemptId(call.params.attempt);
  const first = { beyond: null, ascending: true, count: 1 };
  const [found] = attempt
    ? await listAttempts(call.ctx, call.actor, applicationOf(call), { eventId, attempt }, first)
    : [];
  if (found === undefined) throw notFound('attempt');
  return found;
}

export const attemptOperations: Operation[] = [
  {
    method: 'GET',
    path: '/app/:app/attempt/endpoint/:endpoint',
    permission: 'read',
    handle: (call) => answerAttempts(call),
  },
  {
    method: 'GET',
    path: '/app/:app/attempt/msg/:message',
    permission: 'read',
    handle: async (call) => answerAttempts(call, (await findMessage(call)).id),
  },
  {
    method: 'GET',
    path: '/app/:app/msg/:message/attempt/:attempt',
    permission: 'read',
    handle: async (call) =>
      jsonAnswer(200, toAttempt(await findAttempt(call), await endpointsOf(call), true)),
  },
  {
    method: 'DELETE',
    path: '/app/:app/msg/:message/attempt/:attempt/content',
    permission: 'withdraw_events',
    async handle(call: Call): Promise<Answer> {
      await eraseAnswer(call.ctx, call.actor, await findAttempt(call));
      return noContent;
    },
  },
];
