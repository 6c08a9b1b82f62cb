import {
  createEndpoint,
  createEndpointInput,
  deleteEndpoint,
  getEndpoint,
  listAllEndpoints,
  listEndpoints,
  listEndpointsQuery,
  updateEndpoint,
  updateEndpointInput,
} from '@/lib/endpoints';
import { previewFilter, previewFilterInput, withPlainFilter } from '@/lib/filters';
import { jsonAnswer, noContent, type Answer } from '../../http/answer';
import { readSettingsJson } from '../../http/request';
import { makeOnce, repeatHeader } from '../idempotency';
import { listOf, toList } from '../resources/common';
import {
  endpointResource,
  endpointWithSecretResource,
  toEndpoint,
  toEndpointWithSecret,
} from '../resources/endpoint';
import { filterPreviewResource } from '../resources/filter';
import { organizationOf, type Call, type RouteGroup } from '../route';

export const endpointRoutes: RouteGroup = {
  name: 'Endpoints',
  description: "Where an organization's webhooks go. A key sees those of its own environment.",
  routes: [
    {
      operationId: 'createEndpoint',
      method: 'POST',
      path: '/organizations/{org}/endpoints',
      summary: 'Create an endpoint',
      description:
        'The URL is not contacted. Store the secret now. Only a repeat of this same call returns it again.',
      permission: 'manage_endpoints',
      headers: repeatHeader,
      body: {
        schema: createEndpointInput,
        example: { url: 'https://hooks.example.com/in', mode: 'event' },
      },
      answers: { 201: endpointWithSecretResource },
      refusals: [
        'invalid_url',
        'unknown_type',
        'too_many_endpoints',
        'conflict',
        'idempotency_conflict',
      ],
      async handle(call: Call): Promise<Answer> {
        const endpoint = await makeOnce(
          call,
          createEndpointInput.transform(withPlainFilter),
          (input, form) => createEndpoint(call.ctx, call.actor, organizationOf(call), input, form),
          readSettingsJson,
        );
        return jsonAnswer(201, toEndpointWithSecret(endpoint));
      },
    },
    {
      operationId: 'listEndpoints',
      method: 'GET',
      path: '/organizations/{org}/endpoints',
      summary: 'List endpoints',
      permission: 'read',
      query: listEndpointsQuery,
      answers: { 200: listOf(endpointResource) },
      async handle(call: Call): Promise<Answer> {
        const page = await listEndpoints(call.ctx, call.actor, organizationOf(call), call.query);
        return jsonAnswer(200, toList(page, toEndpoint));
      },
    },
    {
      operationId: 'listAllEndpoints',
      method: 'GET',
      path: '/endpoints',
      summary: 'List the endpoints of all organizations',
      description: 'Use `status` to find all endpoints that are failing or paused.',
      permission: 'read',
      query: listEndpointsQuery,
      answers: { 200: listOf(endpointResource) },
      async handle({ ctx, actor, query }: Call): Promise<Answer> {
        return jsonAnswer(200, toList(await listAllEndpoints(ctx, actor, query), toEndpoint));
      },
    },
    {
      operationId: 'getEndpoint',
      method: 'GET',
      path: '/endpoints/{id}',
      summary: 'Get an endpoint',
      permission: 'read',
      answers: { 200: endpointResource },
      async handle({ ctx, actor, params }: Call): Promise<Answer> {
        return jsonAnswer(200, toEndpoint(await getEndpoint(ctx, actor, params.id)));
      },
    },
    {
      operationId: 'updateEndpoint',
      method: 'PATCH',
      path: '/endpoints/{id}',
      summary: 'Change an endpoint',
      description:
        'What is left out stays as it is. A new URL clears the failure record, and makes ' +
        'queued deliveries due now.',
      permission: 'manage_endpoints',
      body: { schema: updateEndpointInput, example: { url: 'https://hooks.example.com/new' } },
      answers: { 200: endpointResource },
      refusals: ['invalid_url', 'unknown_type', 'conflict'],
      async handle({ ctx, actor, params, request }: Call): Promise<Answer> {
        const endpoint = await updateEndpoint(
          ctx,
          actor,
          params.id,
          await readSettingsJson(request),
        );
        return jsonAnswer(200, toEndpoint(endpoint));
      },
    },
    {
      operationId: 'previewFilter',
      method: 'POST',
      path: '/organizations/{org}/filter-preview',
      summary: 'Try a filter',
      description:
        "Counts how many of the organization's last 100 events would pass. It changes nothing.",
      permission: 'read',
      body: { schema: previewFilterInput, example: { filter: { total: { $gte: 100 } } } },
      answers: { 200: filterPreviewResource },
      async handle(call: Call): Promise<Answer> {
        const input = await readSettingsJson(call.request);
        return jsonAnswer(
          200,
          await previewFilter(call.ctx, call.actor, organizationOf(call), input),
        );
      },
    },
    {
      operationId: 'deleteEndpoint',
      method: 'DELETE',
      path: '/endpoints/{id}',
      summary: 'Delete an endpoint',
      description: 'Cancels what is queued, and keeps the history.',
      permission: 'manage_endpoints',
      answers: { 204: null },
      async handle({ ctx, actor, params }: Call): Promise<Answer> {
        await deleteEndpoint(ctx, actor, params.id);
        return noContent;
      },
    },
  ],
};
