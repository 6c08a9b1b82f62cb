import { z } from 'zod';
import { MAX_BULK_EVENTS, publishEventInput } from '@/lib/publishing/publish-input';
import { isRefusal } from '@/lib/values/refusal';
import { noteRefusedRequest } from '@/lib/publishing/note-refusals';
import { publishEvent, publishEvents } from '@/lib/publishing/publish-events';
import { jsonAnswer, type Answer } from '../../http/answer';
import { problemCode } from '../../http/problem';
import { readText } from '../../http/request';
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
async function readPublished({ ctx, actor, request }: Call): Promise<string> {
  try {
    return await readText(request);
  } catch (error) {
    if (isRefusal(error)) await noteRefusedRequest(ctx, actor, error);
    throw error;
  }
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
        'The answer comes once the event is committed. A repeated idempotency key gives the ' +
        'first id and no second event. Data may hold 256 KiB and 64 levels.',
      permission: 'publish',
      body: { schema: publishEventInput, example },
      answers: { 202: accepted },
      refusals: ['unknown_organization', 'unknown_type', 'invalid_data', 'idempotency_conflict'],
      async handle(call: Call): Promise<Answer> {
        return jsonAnswer(202, await publishEvent(call.ctx, call.actor, await readPublished(call)));
      },
    },
    {
      operationId: 'publishEvents',
      method: 'POST',
      path: '/events/bulk',
      summary: 'Publish many events',
      description: 'Up to 1,000 events in 8 MiB. A bad one harms no other: check each result.',
      permission: 'publish',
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
        const results = await publishEvents(call.ctx, call.actor, await readPublished(call));
        return jsonAnswer(200, { results });
      },
    },
  ],
};
