import { z } from 'zod';
import { getOperation, recoverEndpoint, replayEndpoint, selectionInput } from '@/lib/operations';
import { jsonAnswer, type Answer } from '../../http/answer';
import { readJson } from '../../http/request';
import { time, toTime } from '../resources/common';
import { operationResource, startedResource, toOperation, toStarted } from '../resources/operation';
import type { Call, RouteGroup } from '../route';

const replayResource = startedResource.extend({
  over_quota: z.int().describe("Further events that do not fit in this hour's quota."),
  rest_from: time.nullable().describe('The from with which a later replay sends those.'),
});

export const operationRoutes: RouteGroup = {
  name: 'Operations',
  description: 'Send many events again, and follow the progress of an action on many events.',
  routes: [
    {
      operationId: 'recoverEndpoint',
      method: 'POST',
      path: '/endpoints/{id}/recover',
      summary: 'Recover what was missed',
      description:
        'Sends all that the endpoint has missed, or the selected part of what it has lost, in the ' +
        'types, mode and format that it has now. The count includes summaries. With only from and ' +
        'to, a lost delivery goes by the time of its making. Doing it twice sends nothing twice.',
      permission: 'manage_endpoints',
      body: { schema: selectionInput, example: { from: '2027-01-01T00:00:00Z', dry_run: true } },
      answers: { 200: startedResource },
      refusals: ['endpoint_paused', 'unknown_organization', 'unknown_type'],
      async handle({ ctx, actor, params, request }: Call): Promise<Answer> {
        const started = await recoverEndpoint(ctx, actor, params.id, await readJson(request));
        return jsonAnswer(200, toStarted(started));
      },
    },
    {
      operationId: 'replayEndpoint',
      method: 'POST',
      path: '/endpoints/{id}/replay',
      summary: 'Replay events',
      description:
        'Sends the selected events that the endpoint takes today, oldest first and with their own ' +
        'ids, also those that have arrived and those from before it existed. At least one ' +
        'condition is needed. Live traffic goes first.',
      permission: 'manage_endpoints',
      body: { schema: selectionInput, example: { from: '2027-01-01T00:00:00Z', dry_run: true } },
      answers: { 200: replayResource },
      refusals: ['endpoint_paused', 'unknown_organization', 'unknown_type'],
      async handle({ ctx, actor, params, request }: Call): Promise<Answer> {
        const started = await replayEndpoint(ctx, actor, params.id, await readJson(request));
        const rest = { over_quota: started.overQuota, rest_from: toTime(started.restFrom) };
        return jsonAnswer(200, { ...toStarted(started), ...rest });
      },
    },
    {
      operationId: 'getOperation',
      method: 'GET',
      path: '/operations/{id}',
      summary: 'Get an operation',
      description: 'The progress of a recover, replay, withdraw or erase. It is kept for 30 days.',
      permission: 'read',
      answers: { 200: operationResource },
      async handle({ ctx, actor, params }: Call): Promise<Answer> {
        return jsonAnswer(200, toOperation(await getOperation(ctx, actor, params.id)));
      },
    },
  ],
};
