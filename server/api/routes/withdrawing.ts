import { z } from 'zod';
import {
  eraseEvents,
  eraseEventsInput,
  selectionInput,
  withdrawEvents,
  type Withdrawn,
} from '@/lib/operations';
import { jsonAnswer, type Answer } from '../../http/answer';
import { readJson } from '../../http/request';
import { startedResource, toStarted } from '../resources/operation';
import type { Call, RouteGroup } from '../route';

const withdrawnResource = startedResource.extend({
  arrived: z.int().describe('How many of the events had arrived at an endpoint already.'),
});

function answerWith(result: Withdrawn): Answer {
  return jsonAnswer(200, { ...toStarted(result), arrived: result.arrived });
}

export const withdrawingRoutes: RouteGroup = {
  name: 'Withdrawing',
  description: 'Stop events that should not have been published, and erase what they hold.',
  routes: [
    {
      operationId: 'withdrawEvents',
      method: 'POST',
      path: '/events/withdraw',
      summary: 'Withdraw events',
      description:
        'The call takes about two seconds. After it answers, no new attempt sends a selected event. This cannot be undone.',
      permission: 'withdraw_events',
      body: {
        schema: selectionInput,
        example: { types: ['invoice.paid'], from: '2027-01-01T12:00:00Z', dry_run: true },
      },
      answers: { 200: withdrawnResource },
      refusals: ['not_found', 'unknown_organization', 'unknown_type'],
      async handle({ ctx, actor, request }: Call): Promise<Answer> {
        return answerWith(await withdrawEvents(ctx, actor, await readJson(request)));
      },
    },
    {
      operationId: 'eraseEvents',
      method: 'POST',
      path: '/events/erase',
      summary: 'Erase events',
      description:
        'Withdraws the events, and removes their data, their references and every copy. All is gone when the operation has finished. This cannot be undone.',
      permission: 'withdraw_events',
      body: {
        schema: eraseEventsInput,
        example: { organization: 'acme', contains: 'jane@example.com', dry_run: true },
      },
      answers: { 200: withdrawnResource },
      refusals: ['not_found', 'unknown_organization', 'unknown_type'],
      async handle({ ctx, actor, request }: Call): Promise<Answer> {
        return answerWith(await eraseEvents(ctx, actor, await readJson(request)));
      },
    },
  ],
};
