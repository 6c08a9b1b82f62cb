import { z } from 'zod';
import type { Actor } from '@/lib/access';
import type { Context } from '@/lib/context';
import {
  MAX_BULK_EVENTS,
  publishEvent,
  publishEventInput,
  publishEvents,
  refuseUnreadRequest,
  type PublishOptions,
} from '@/lib/publishing';
import { jsonAnswer, type Answer } from '../../http/answer';
import { problemCode } from '../../http/problem';
import { withPublishedText } from '../../http/published-text';
import { idempotencyKeyOf, keyHeader } from '../idempotency';
import type { Call, RouteGroup } from '../route';

const accepted = z.object({ id: z.string().describe("The event's id.") });
const refused = z.object({ error: z.object({ code: problemCode, message: z.string() }) });

const example = {
  organization: 'acme',
  type: 'order.paid',
  data: { order_id: 'ord_1042', total: 59.95 },
  idempotency_key: 'ord_1042-paid',
};

/** The services take text, as parsing would round numbers and reorder members. */
function publishWith<Result>(
  service: (ctx: Context, actor: Actor, body: string, options: PublishOptions) => Promise<Result>,
  { ctx, actor, request, waitLimit, confirmKey }: Call,
): Promise<Result> {
  const options = {
    idempotencyKey: idempotencyKeyOf(request),
    waitLimit,
    confirmKey,
    headers: request.headers,
  };
  return withPublishedText(request, waitLimit, (text) =>
    typeof text === 'string'
      ? service(ctx, actor, text, options)
      : refuseUnreadRequest(ctx, actor, text, options),
  );
}

export const publishingRoutes: RouteGroup = {
  name: 'Publishing',
  description: 'Tell Postbode what happened. It decides what each endpoint gets.',
  routes: [
    {
      operationId: 'publishEvent',
      method: 'POST',
      path: '/events',
      summary: 'Publish an event',
      description:
        'The answer comes once the event is committed. If you repeat an idempotency key, you get the ' +
        'first id and no second event. If the type, data or channels differ, you get 409. The data may be up to 256 KiB and 64 levels deep.',
      permission: 'publish',
      headers: keyHeader('The same as the field idempotency_key.'),
      body: { schema: publishEventInput, example },
      answers: { 202: accepted },
      refusals: ['unknown_organization', 'unknown_type', 'invalid_data', 'idempotency_conflict'],
      async handle(call: Call): Promise<Answer> {
        return jsonAnswer(202, await publishWith(publishEvent, call));
      },
    },
    {
      operationId: 'publishEvents',
      method: 'POST',
      path: '/events/bulk',
      summary: 'Publish many events',
      description:
        'Takes up to 1,000 events in 8 MiB. An invalid event does not stop the others, so check each result.',
      permission: 'publish',
      headers: keyHeader('Gives each event without a key of its own the key `<header>#<index>`.'),
      body: {
        schema: z.strictObject({ events: z.array(publishEventInput).max(MAX_BULK_EVENTS) }),
        example: { events: [example] },
      },
      answers: {
        200: z.object({
          results: z.array(z.union([accepted, refused])).describe('One for each event, in order.'),
        }),
      },
      async handle(call: Call): Promise<Answer> {
        return jsonAnswer(200, { results: await publishWith(publishEvents, call) });
      },
    },
  ],
};
