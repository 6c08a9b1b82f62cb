// The OpenAPI document, made from the route table and the schemas that validate requests.
import { STATUS_CODES } from 'node:http';
import { z } from 'zod';
import {
  createDocument,
  type ZodOpenApiOperationObject,
  type ZodOpenApiOverride,
  type ZodOpenApiPathsObject,
  type ZodOpenApiResponseObject,
} from 'zod-openapi';
import { refusalStatus, type RefusalCode } from '@/lib/values/refusal';
import { keyRoles, type Environment, type KeyRole } from '@/lib/values/vocabulary';
import { can, type KeyActor } from '@/lib/access';
import { problemResource } from '../http/problem';
import { API_ROOT, type PathParams, type Route, type RouteDescription } from './route';
import { routeGroups } from './route-table';
import { pollRoute } from './routes/polling';

const introduction = `
Publish events, manage organizations and their endpoints, and ask what became of any event.

Send \`Authorization: Bearer <key>\`. A key belongs to one product and one environment, and sees
nothing of the others. Each call names the roles that may make it.

An error is a problem document with a stable \`code\`. After a 503, wait for \`Retry-After\` and try
again. Assistants can read the history through the MCP server at \`${API_ROOT}/mcp\`.`;

const pathParamNotes: PathParams & { endpoint_id: string } = {
  endpoint_id: "The endpoint's id.",
  org: 'Your own id for the customer: 1 to 128 of A-Z a-z 0-9 . _ -',
  id: 'The id that the API returned.',
  email: "The member's e-mail address. Upper and lower case do not matter.",
  name: "The type's name. Write a slash in it as %2F.",
};

/** What a list makes its cursors of is not promised. */
const cursor = z.string().optional().describe('The next_cursor of the page before.');
const retryAfter = z.object({ 'Retry-After': z.int().describe('Seconds to wait.') });

function pathParamsOf(route: Pick<Route, 'path'>): z.ZodObject {
  const names = (route.path.match(/(?<=\{)\w+(?=\})/g) ?? []) as (keyof PathParams)[];
  const params = names.map((name) => [name, z.string().describe(pathParamNotes[name])] as const);
  return z.object(Object.fromEntries(params));
}

function mayCall(route: Route, role: KeyRole, environment: Environment): boolean {
  const identity = { keyId: '', name: '', productId: '', organizationId: null };
  const key: KeyActor = { kind: 'key', role, environment, ...identity };
  return can(key, route.permission);
}

/** Such as `['read', 'admin']` or `['live admin']`. */
function keysOf(route: Route): string[] {
  return keyRoles
    .filter((role) => mayCall(route, role, 'live'))
    .map((role) => (mayCall(route, role, 'test') ? role : `live ${role}`));
}

/** The codes that a call can be refused with, by status. */
export function refusalsOf(route: RouteDescription): Map<number, RefusalCode[]> {
  const codes = new Set<RefusalCode>(['unauthorized', 'unavailable']);
  const takesKey = 'permission' in route;
  if (takesKey) codes.add('forbidden');
  if (takesKey && route.path.includes('{')) codes.add('not_found');
  if (route.body) codes.add('invalid_json').add('too_large');
  if (route.body || route.query) codes.add('invalid_request');
  for (const code of route.refusals ?? []) codes.add(code);

  const byStatus = new Map<number, RefusalCode[]>();
  for (const code of codes) {
    const status = refusalStatus[code];
    byStatus.set(status, [...(byStatus.get(status) ?? []), code]);
  }
  return byStatus;
}

function describeResponses(route: RouteDescription): Record<string, ZodOpenApiResponseObject> {
  const responses: Record<string, ZodOpenApiResponseObject> = {};
  for (const [status, schema] of Object.entries(route.answers)) {
    const content = schema === null ? undefined : { 'application/json': { schema } };
    responses[status] = { description: STATUS_CODES[status] ?? status, content };
  }
  for (const [status, codes] of refusalsOf(route)) {
    responses[status] = {
      description: `With the code ${codes.map((code) => `\`${code}\``).join(' or ')}.`,
      headers: codes.includes('unavailable') ? retryAfter : undefined,
      content: { 'application/problem+json': { schema: problemResource } },
    };
  }
  return responses;
}

function describeOperation(route: Route, tag: string): ZodOpenApiOperationObject {
  const { operationId, summary, body, query } = route;
  const keys = `Keys: ${keysOf(route).join(', ')}.`;
  return {
    operationId,
    summary,
    tags: [tag],
    description: route.description === undefined ? keys : `${route.description}\n\n${keys}`,
    requestParams: {
      path: pathParamsOf(route),
      query: query?.shape.cursor ? z.object({ ...query.shape, cursor }) : (query ?? z.object()),
      header: route.headers ?? z.object(),
    },
    requestBody: body && {
      required: !body.schema.safeParse({}).success,
      content: { 'application/json': body },
    },
    responses: describeResponses(route),
  };
}

/** zod spells out formats and safe integers, and closes answers, which may gain members. */
const loosen: ZodOpenApiOverride = ({ jsonSchema, io }) => {
  if (jsonSchema.format !== undefined) delete jsonSchema.pattern;
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
  if (io === 'output' && jsonSchema.additionalProperties === false) {
    delete jsonSchema.additionalProperties;
  }
};

const pollTag = { name: 'Polling', description: 'For receivers that can open no port.' };

function describePolling(): ZodOpenApiOperationObject {
  const { operationId, summary, description, query } = pollRoute;
  return {
    ...{ operationId, summary, description },
    tags: [pollTag.name],
    security: [{ endpointSecret: [] }],
    requestParams: { path: pathParamsOf(pollRoute), query },
    responses: describeResponses(pollRoute),
  };
}

export function describeApi(publicUrl: string): object {
  const paths: ZodOpenApiPathsObject = {};
  for (const { name, routes } of routeGroups) {
    for (const route of routes) {
      const operation = describeOperation(route, name);
      paths[route.path] = { ...paths[route.path], [route.method.toLowerCase()]: operation };
    }
  }
  paths[pollRoute.path] = { get: describePolling() };

  const bearer = { type: 'http', scheme: 'bearer' } as const;
  return createDocument(
    {
      openapi: '3.1.0',
      info: { title: 'Postbode API', version: '1', description: introduction.trim() },
      servers: [{ url: publicUrl + API_ROOT }],
      security: [{ key: [] }],
      tags: [...routeGroups.map(({ name, description }) => ({ name, description })), pollTag],
      paths,
      components: { securitySchemes: { key: bearer, endpointSecret: bearer } },
    },
    { override: loosen },
  );
}
