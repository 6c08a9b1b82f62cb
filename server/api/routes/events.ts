import { getEvent, listEvents, listEventsQuery } from '@/lib/history';
import { jsonAnswer, type Answer } from '../../http/answer';
import { eventDetailResource, eventList, toEventDetail, toEventList } from '../resources/event';
import type { Call, RouteGroup } from '../route';

export const eventRoutes: RouteGroup = {
  name: 'Events',
  description: 'Every accepted event, sent or not, with its outcome at each endpoint.',
  routes: [
    {
      operationId: 'listEvents',
      method: 'GET',
      path: '/events',
      summary: 'List events',
      description: '`from` and `to` apply to the time at which an event was received.',
      permission: 'read',
      query: listEventsQuery.omit({ product: true }),
      answers: { 200: eventList },
      async handle({ ctx, actor, query }: Call): Promise<Answer> {
        return jsonAnswer(200, toEventList(await listEvents(ctx, actor, query)));
      },
    },
    {
      operationId: 'getEvent',
      method: 'GET',
      path: '/events/{id}',
      summary: 'Get an event',
      permission: 'read',
      answers: { 200: eventDetailResource },
      async handle({ ctx, actor, params }: Call): Promise<Answer> {
        return jsonAnswer(200, toEventDetail(await getEvent(ctx, actor, params.id)));
      },
    },
  ],
};
