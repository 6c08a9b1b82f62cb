// The one call that takes an endpoint's secret instead of an API key.
import type { IncomingMessage } from 'node:http';
import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import type { Context } from '@/lib/context';
import { pollEndpoint, pollQuery, WaitingReaders, type PolledMessage } from '@/lib/polling';
import { jsonAnswer } from '../../http/answer';
import { answering } from '../../http/create-app';
import { readQuery, waitLimitOf } from '../../http/request';
import { RawJson } from '../../http/write-json';
import { API_ROOT, type RouteDescription } from '../route';

const messageResource = z
  .object({
    id: z.string().describe("The event's id. Skip one that you have handled before."),
    type: z.string(),
    cursor: z.string().describe('Acknowledges this message and those before it.'),
    headers: z.record(z.string(), z.string()).describe('Signed with the secret that you gave.'),
    body: z.string().describe('The exact text that a POST would have.'),
  })
  .meta({ id: 'PolledMessage' });

const pageResource = z.object({
  data: z
    .array(z.union([messageResource, z.record(z.string(), z.unknown())]))
    .describe('Event bodies, oldest first. With with_headers, messages that hold them.'),
  next_cursor: z
    .string()
    .describe(
      'Send it as `cursor` with the next call, once you have handled everything in `data`.',
    ),
});

export const pollRoute: RouteDescription = {
  operationId: 'pollEndpoint',
  method: 'GET',
  path: '/poll/{endpoint_id}',
  summary: 'Fetch the events of an endpoint in poll mode',
  description:
    "Send one of the endpoint's live secrets as the bearer token. An event is given again until " +
    'a cursor acknowledges it, which makes it delivered.',
  query: pollQuery,
  answers: { 200: pageResource },
  refusals: ['conflict'],
};

/** A given secret may have spaces, and letters beyond ASCII, whose bytes Node reads as Latin-1. */
function secretOf({ headers }: IncomingMessage): string {
  const [, token = ''] = /^Bearer +(.+)$/i.exec(headers.authorization ?? '') ?? [];
  return Buffer.from(token, 'latin1').toString();
}

function toItem(message: PolledMessage): PolledMessage | RawJson {
  return message.headers === undefined ? new RawJson(message.body) : message;
}

/** `stopping` ends the waits, which would otherwise hold up the end of the process. */
export function addPolling(app: FastifyInstance, ctx: Context, stopping: AbortSignal): void {
  const waiting = new WaitingReaders(ctx, stopping);
  app.get(
    `${API_ROOT}/poll/:id`,
    answering(async ({ raw: request, params }) => {
      const left = new AbortController();
      const leave = (): void => left.abort();
      request.socket.once('close', leave);
      try {
        const { messages, nextCursor } = await pollEndpoint(ctx, waiting, {
          endpointId: (params as { id: string }).id,
          secret: secretOf(request),
          query: readQuery(request, Object.keys(pollQuery.shape)),
          waitLimit: waitLimitOf(request),
          left: left.signal,
        });
        return jsonAnswer(200, { data: messages.map(toItem), next_cursor: nextCursor });
      } finally {
        request.socket.off('close', leave);
      }
    }),
  );
}
