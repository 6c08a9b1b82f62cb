import { z } from 'zod';
import {
  getEndpoint,
  pauseEndpoint,
  resumeEndpoint,
  resumeEndpoints,
  resumeEndpointsInput,
  retryEndpoint,
  sendTest,
  sendTestInput,
} from '@/lib/endpoints';
import { dismissMissed, dismissMissedInput } from '@/lib/recovery';
import { jsonAnswer, type Answer } from '../../http/answer';
import { problemCode } from '../../http/problem';
import { readJson } from '../../http/request';
import {
  endpointResource,
  testResultResource,
  toEndpoint,
  toTestResult,
} from '../resources/endpoint';
import type { Call, RouteGroup } from '../route';

const resumeResult = z.union([
  z.object({ id: z.string(), resumed: z.boolean().describe('False if it was not paused.') }),
  z.object({ id: z.string(), error: z.object({ code: problemCode, message: z.string() }) }),
]);

export const sendingRoutes: RouteGroup = {
  name: 'Sending',
  description: 'Test, pause and resume an endpoint, or retry its deliveries now.',
  routes: [
    {
      operationId: 'sendTest',
      method: 'POST',
      path: '/endpoints/{id}/test',
      summary: 'Send a test',
      description:
        'Makes one signed attempt now, even if the endpoint is paused. The answer is 200 even if the test fails, so check `ok`. ' +
        'You can send each endpoint 10 tests a minute.',
      permission: 'manage_endpoints',
      body: { schema: sendTestInput, example: { event_type: 'order.paid' } },
      answers: { 200: testResultResource },
      refusals: ['unknown_type', 'rate_limited'],
      async handle({ ctx, actor, params, request }: Call): Promise<Answer> {
        const result = await sendTest(ctx, actor, params.id, await readJson(request));
        return jsonAnswer(200, toTestResult(result));
      },
    },
    {
      operationId: 'pauseEndpoint',
      method: 'POST',
      path: '/endpoints/{id}/pause',
      summary: 'Pause an endpoint',
      description: 'Cancels its pending deliveries. Events that come meanwhile can be recovered.',
      permission: 'manage_endpoints',
      answers: { 200: endpointResource },
      async handle({ ctx, actor, params }: Call): Promise<Answer> {
        return jsonAnswer(200, toEndpoint(await pauseEndpoint(ctx, actor, params.id)));
      },
    },
    {
      operationId: 'resumeEndpoint',
      method: 'POST',
      path: '/endpoints/{id}/resume',
      summary: 'Resume an endpoint',
      description: 'Sending starts again with the next event. Use Recover to send what was missed.',
      permission: 'manage_endpoints',
      answers: { 200: endpointResource },
      async handle({ ctx, actor, params }: Call): Promise<Answer> {
        return jsonAnswer(200, toEndpoint(await resumeEndpoint(ctx, actor, params.id)));
      },
    },
    {
      operationId: 'resumeEndpoints',
      method: 'POST',
      path: '/endpoints/resume',
      summary: 'Resume many endpoints',
      description:
        'Resumes up to 1,000 endpoints. An invalid id does not stop the others, so check each ' +
        'result. It is safe to repeat.',
      permission: 'manage_endpoints',
      body: {
        schema: resumeEndpointsInput,
        example: { ids: ['01a2ce8b-d400-7000-8000-000000000000'] },
      },
      answers: {
        200: z.object({ results: z.array(resumeResult).describe('One for each id, in order.') }),
      },
      async handle({ ctx, actor, request }: Call): Promise<Answer> {
        const results = await resumeEndpoints(ctx, actor, await readJson(request));
        return jsonAnswer(200, { results });
      },
    },
    {
      operationId: 'retryEndpoint',
      method: 'POST',
      path: '/endpoints/{id}/retry',
      summary: 'Retry now',
      description:
        'Each delivery that is waiting for a retry gets one extra attempt now. Its scheduled retries do not change.',
      permission: 'resend',
      answers: {
        200: z.object({ count: z.int().describe('How many deliveries get an extra attempt.') }),
      },
      async handle({ ctx, actor, params }: Call): Promise<Answer> {
        return jsonAnswer(200, await retryEndpoint(ctx, actor, params.id));
      },
    },
    {
      operationId: 'dismissMissed',
      method: 'POST',
      path: '/endpoints/{id}/dismiss-missed',
      summary: 'Dismiss what was missed',
      description:
        'Clears `missed` until the endpoint misses something new. Recover still finds all of it if you give `from`.',
      permission: 'manage_endpoints',
      body: { schema: dismissMissedInput, example: { until: '2027-01-01T00:00:00Z' } },
      answers: { 200: endpointResource },
      async handle({ ctx, actor, params, request }: Call): Promise<Answer> {
        await dismissMissed(ctx, actor, params.id, await readJson(request));
        return jsonAnswer(200, toEndpoint(await getEndpoint(ctx, actor, params.id)));
      },
    },
  ],
};
