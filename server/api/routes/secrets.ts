import { endOverlap, rotateSecret, rotateSecretInput } from '@/lib/endpoints';
import { jsonAnswer, type Answer } from '../../http/answer';
import { makeOnce, repeatHeader } from '../idempotency';
import {
  endpointResource,
  endpointWithSecretResource,
  toEndpoint,
  toEndpointWithSecret,
} from '../resources/endpoint';
import type { Call, RouteGroup } from '../route';

export const secretRoutes: RouteGroup = {
  name: 'Secrets',
  description:
    'Each endpoint has its own secret. After you replace it, deliveries are signed with both for 24 hours.',
  routes: [
    {
      operationId: 'rotateSecret',
      method: 'POST',
      path: '/endpoints/{id}/rotate-secret',
      summary: 'Make or give a new secret',
      description: 'Up to 5 secrets can sign at a time.',
      permission: 'manage_endpoints',
      headers: repeatHeader,
      body: { schema: rotateSecretInput, example: { end_overlap: false } },
      answers: { 200: endpointWithSecretResource },
      refusals: ['too_many_secrets', 'conflict', 'idempotency_conflict'],
      async handle(call: Call): Promise<Answer> {
        const endpoint = await makeOnce(call, rotateSecretInput, (input, form) =>
          rotateSecret(call.ctx, call.actor, call.params.id, input, form),
        );
        return jsonAnswer(200, toEndpointWithSecret(endpoint));
      },
    },
    {
      operationId: 'endOverlap',
      method: 'POST',
      path: '/endpoints/{id}/end-overlap',
      summary: 'End the overlap',
      description: 'From now on only the newest secret signs.',
      permission: 'manage_endpoints',
      answers: { 200: endpointResource },
      async handle({ ctx, actor, params }: Call): Promise<Answer> {
        return jsonAnswer(200, toEndpoint(await endOverlap(ctx, actor, params.id)));
      },
    },
  ],
};
