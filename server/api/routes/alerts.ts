import { z } from 'zod';
import {
  createAlertEndpoint,
  createAlertEndpointInput,
  deleteAlertEndpoint,
  listAlertEndpoints,
  listAlertEndpointsQuery,
  type AlertEndpointView,
} from '@/lib/alerts';
import { jsonAnswer, noContent, type Answer } from '../../http/answer';
import { makeOnce, repeatHeader } from '../idempotency';
import { listOf, toList } from '../resources/common';
import { endpointResource, toEndpoint } from '../resources/endpoint';
import type { Call, RouteGroup } from '../route';

const alertEndpointResource = endpointResource
  .pick({
    id: true,
    environment: true,
    url: true,
    format: true,
    event_types: true,
    status: true,
    failing_since: true,
    paused_at: true,
    last_attempt: true,
    created_at: true,
  })
  .meta({ id: 'AlertEndpoint' });

const withSecretResource = alertEndpointResource
  .extend({ secret: z.string().describe('Starts with whsec_. Shown here, and never again.') })
  .meta({ id: 'AlertEndpointWithSecret' });

/** Parsing leaves out the fields that only a customer's endpoint has. */
function toAlertEndpoint(view: AlertEndpointView): z.infer<typeof alertEndpointResource> {
  return alertEndpointResource.parse(toEndpoint(view));
}

export const alertRoutes: RouteGroup = {
  name: 'Alerts',
  description:
    "Alerts tell your own team about trouble with customers' webhooks, in the key's product and environment.",
  routes: [
    {
      operationId: 'createAlertEndpoint',
      method: 'POST',
      path: '/alert-endpoints',
      summary: 'Create an alert endpoint',
      description:
        'An alert is an ordinary event, with organization, endpoint_id and cause in its data. ' +
        'Store the secret now. Only a repeat of this same call returns it again.',
      permission: 'manage_alerts',
      headers: repeatHeader,
      body: { schema: createAlertEndpointInput, example: { url: 'https://hooks.example.com/in' } },
      answers: { 201: withSecretResource },
      refusals: [
        'invalid_url',
        'unknown_type',
        'too_many_endpoints',
        'not_found',
        'idempotency_conflict',
      ],
      async handle(call: Call): Promise<Answer> {
        const made = await makeOnce(call, createAlertEndpointInput, (input, form) =>
          createAlertEndpoint(call.ctx, call.actor, input, form),
        );
        return jsonAnswer(201, { ...toAlertEndpoint(made), secret: made.secret });
      },
    },
    {
      operationId: 'listAlertEndpoints',
      method: 'GET',
      path: '/alert-endpoints',
      summary: 'List alert endpoints',
      permission: 'manage_alerts',
      query: listAlertEndpointsQuery,
      answers: { 200: listOf(alertEndpointResource) },
      async handle({ ctx, actor, query }: Call): Promise<Answer> {
        const page = await listAlertEndpoints(ctx, actor, query);
        return jsonAnswer(200, toList(page, toAlertEndpoint));
      },
    },
    {
      operationId: 'deleteAlertEndpoint',
      method: 'DELETE',
      path: '/alert-endpoints/{id}',
      summary: 'Delete an alert endpoint',
      description: 'Cancels the alerts that are queued for it.',
      permission: 'manage_alerts',
      answers: { 204: null },
      async handle({ ctx, actor, params }: Call): Promise<Answer> {
        await deleteAlertEndpoint(ctx, actor, params.id);
        return noContent;
      },
    },
  ],
};
