import {
  deleteOrganization,
  getOrganization,
  listOrganizations,
  listOrganizationsInput,
  putOrganization,
  putOrganizationInput,
} from '@/lib/organizations';
import { jsonAnswer, noContent, type Answer } from '../../http/answer';
import { readJson } from '../../http/request';
import { listOf, toList } from '../resources/common';
import { organizationResource, toOrganization } from '../resources/organization';
import { organizationOf, type Call, type RouteGroup } from '../route';

export const organizationRoutes: RouteGroup = {
  name: 'Organizations',
  description: 'Your customers, by your own ids. Live and test keys see the same ones.',
  routes: [
    {
      operationId: 'putOrganization',
      method: 'PUT',
      path: '/organizations/{org}',
      summary: 'Create or update an organization',
      description: 'Safe to repeat: call it whenever a customer signs up or changes plan.',
      permission: 'manage_organizations',
      body: {
        schema: putOrganizationInput,
        example: { name: 'Acme', plan: 'standard', owners: ['owner@example.com'] },
      },
      answers: { 200: organizationResource, 201: organizationResource },
      refusals: ['unknown_plan'],
      async handle(call: Call): Promise<Answer> {
        const input = await readJson(call.request);
        const result = await putOrganization(call.ctx, call.actor, organizationOf(call), input);
        return jsonAnswer(result.created ? 201 : 200, toOrganization(result.organization));
      },
    },
    {
      operationId: 'listOrganizations',
      method: 'GET',
      path: '/organizations',
      summary: 'List organizations',
      permission: 'read',
      query: listOrganizationsInput.omit({ product: true }),
      answers: { 200: listOf(organizationResource) },
      async handle({ ctx, actor, query }: Call): Promise<Answer> {
        return jsonAnswer(200, toList(await listOrganizations(ctx, actor, query), toOrganization));
      },
    },
    {
      operationId: 'getOrganization',
      method: 'GET',
      path: '/organizations/{org}',
      summary: 'Get an organization',
      permission: 'read',
      answers: { 200: organizationResource },
      async handle(call: Call): Promise<Answer> {
        const organization = await getOrganization(call.ctx, call.actor, organizationOf(call));
        return jsonAnswer(200, toOrganization(organization));
      },
    },
    {
      operationId: 'deleteOrganization',
      method: 'DELETE',
      path: '/organizations/{org}',
      summary: 'Delete an organization',
      description: 'Deletes its endpoints, members, keys and history, in both environments.',
      permission: 'manage_organizations',
      answers: { 204: null },
      async handle(call: Call): Promise<Answer> {
        await deleteOrganization(call.ctx, call.actor, organizationOf(call));
        return noContent;
      },
    },
  ],
};
