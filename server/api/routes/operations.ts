import { z } from 'zod';
import { getOperation, recoverEndpoint, replayEndpoint, selectionInput } from '@/lib/operations';
import { jsonAnswer, type Answer } from '../../http/answer';
import { readJson } from '../../http/request';
import { time, toTime } from '../resources/common';
import { operationResource, startedResource, toOperation, toStarted } from '../resources/operation';
import type { Call, RouteGroup } from '../route';

const replayResource = startedResource.extend({
  over_quota: z
    .int()
    .describe('How many more events are over the hourly limit, and are not sent now.'),
  rest_from: time
    .nullable()
    .describe('To send those events, replay in a later hour with this time as `from`.'),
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
        'Sends what the endpoint has missed, or the part of it that you select. It uses the current ' +
        'settings of the endpoint. The count includes summaries. If you give only `from` and `to`, a ' +
        'delivery is selected by the time it was created. Repeating the call sends nothing twice.',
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
        'Sends the selected events that match the current settings of the endpoint, even those that ' +
        'it already got or that are older than it. They keep their ids and go oldest first. At least one ' +
        'condition is needed. New events go ahead of them.',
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
      description:
        'Shows the progress of a Recover, Replay, Withdraw or Erase. An operation is kept for 30 days.',
      permission: 'read',
      answers: { 200: operationResource },
      async handle({ ctx, actor, params }: Call): Promise<Answer> {
        return jsonAnswer(200, toOperation(await getOperation(ctx, actor, params.id)));
      },
    },
  ],
};
