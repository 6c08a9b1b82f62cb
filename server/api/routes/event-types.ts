import { z } from 'zod';
import { eventTypeEntry } from '@/lib/catalog';
import {
  archiveEventType,
  getEventType,
  listEventTypes,
  listEventTypesInput,
  putEventType,
  type EventTypeView,
} from '@/lib/installation';
import { jsonAnswer, noContent, type Answer } from '../../http/answer';
import { readJsonText } from '../../http/request';
import { RawJson } from '../../http/write-json';
import { listOf, toList } from '../resources/common';
import type { Call, RouteGroup } from '../route';

const eventTypeResource = z
  .object({
    name: z.string(),
    description: z.string(),
    group: z.string().nullable(),
    deprecated: z.boolean(),
    archived: z.boolean(),
    source: z
      .enum(['file', 'api'])
      .describe('A type that comes from the product file can be changed only in that file.'),
    fields: z
      .array(z.string())
      .nullable()
      .describe('The fields of `data` that are sent. Null means all of them.'),
    schema: z.looseObject({}).nullable(),
    example: z.looseObject({}).nullable(),
    metadata: z.looseObject({}).optional(),
  })
  .meta({ id: 'EventType' });

type EventTypeResource = Omit<z.infer<typeof eventTypeResource>, 'example'> & {
  example: RawJson | null;
};

function toEventType({ fields, exampleJson, metadata, ...view }: EventTypeView): EventTypeResource {
  const example = exampleJson === null ? null : new RawJson(exampleJson);
  return { ...view, fields: fields && [...fields], example, metadata: metadata ?? undefined };
}

export const eventTypeRoutes: RouteGroup = {
  name: 'Event types',
  description:
    'The types in the product file, and those added through the API. Live and test keys see the same types.',
  routes: [
    {
      operationId: 'listEventTypes',
      method: 'GET',
      path: '/event-types',
      summary: 'List event types',
      permission: 'read',
      query: listEventTypesInput,
      answers: { 200: listOf(eventTypeResource, 'In the order of their names.') },
      async handle({ ctx, actor, query }: Call): Promise<Answer> {
        const page = listEventTypes(ctx, actor, actor.productId, query);
        return jsonAnswer(200, toList(page, toEventType));
      },
    },
    {
      operationId: 'getEventType',
      method: 'GET',
      path: '/event-types/{name}',
      summary: 'Get an event type',
      description: 'Its schema comes with the shared definitions that it refers to.',
      permission: 'read',
      answers: { 200: eventTypeResource },
      async handle({ ctx, actor, params }: Call): Promise<Answer> {
        return jsonAnswer(200, toEventType(getEventType(ctx, actor, actor.productId, params.name)));
      },
    },
    {
      operationId: 'putEventType',
      method: 'PUT',
      path: '/event-types/{name}',
      summary: 'Add or replace an event type',
      description:
        'This also restores an archived type. For a type in the product file, the answer is 409.',
      permission: 'manage_event_types',
      body: {
        schema: eventTypeEntry,
        example: { description: 'An invoice was paid.', example: { invoice_id: 'in_1042' } },
      },
      answers: { 200: eventTypeResource, 201: eventTypeResource },
      refusals: ['conflict'],
      async handle({ ctx, actor, params, request }: Call): Promise<Answer> {
        const text = await readJsonText(request);
        const { type, created } = await putEventType(
          ctx,
          actor,
          actor.productId,
          params.name,
          text,
        );
        return jsonAnswer(created ? 201 : 200, toEventType(type));
      },
    },
    {
      operationId: 'archiveEventType',
      method: 'DELETE',
      path: '/event-types/{name}',
      summary: 'Archive an event type',
      description:
        'It can no longer be published or chosen. Its events are still sent, and stay in the ' +
        'history. For a type in the product file, the answer is 409.',
      permission: 'manage_event_types',
      answers: { 204: null },
      refusals: ['conflict'],
      async handle({ ctx, actor, params }: Call): Promise<Answer> {
        await archiveEventType(ctx, actor, actor.productId, params.name);
        return noContent;
      },
    },
  ],
};
