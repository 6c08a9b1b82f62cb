import { STATUS_CODES } from 'node:http';
import { problemResource } from '../http/problem';
import { collectSchemas, type Field, type SchemaCollector } from './json-schema';
import { API_ROOT, type Route } from './route';
import { API_SUMMARY, keysOf, pathFieldsOf, queryFieldsOf, refusalsOf } from './route-facts';
import { routeGroups } from './route-table';

const retryAfter = {
  'Retry-After': { description: 'Seconds to wait.', schema: { type: 'integer' } },
};

function describeParameters(place: 'path' | 'query', fields: Field[]): object[] {
  return fields.map(({ name, required, schema: { description, ...schema } }) => ({
    name,
    in: place,
    required,
    description,
    schema,
  }));
}

function describeResponses(route: Route, schemas: SchemaCollector): object {
  const responses: Record<string, object> = {};
  for (const [status, schema] of Object.entries(route.answers)) {
    const content = schema && { 'application/json': { schema: schemas.describe(schema) } };
    responses[status] = { description: STATUS_CODES[status], content: content ?? undefined };
  }

  const problem = { 'application/problem+json': { schema: schemas.describe(problemResource) } };
  for (const [status, codes] of refusalsOf(route)) {
    responses[status] = {
      description: `With the code ${codes.map((code) => `\`${code}\``).join(' or ')}.`,
      headers: codes.includes('unavailable') ? retryAfter : undefined,
      content: problem,
    };
  }
  return responses;
}

function describeOperation(route: Route, tag: string, schemas: SchemaCollector): object {
  const { operationId, summary, body } = route;
  const keys = `Keys: ${keysOf(route).join(', ')}.`;
  return {
    operationId,
    summary,
    tags: [tag],
    description: route.description === undefined ? keys : `${route.description}\n\n${keys}`,
    parameters: [
      ...describeParameters('path', pathFieldsOf(route)),
      ...describeParameters('query', queryFieldsOf(route, schemas)),
    ],
    requestBody: body && {
      required: !body.schema.safeParse({}).success,
      content: {
        'application/json': { schema: schemas.describe(body.schema), example: body.example },
      },
    },
    responses: describeResponses(route, schemas),
  };
}

/** The OpenAPI document, made from the route table and the schemas that validate requests. */
export function describeApi(publicUrl: string): object {
  const schemas = collectSchemas();
  const paths: Record<string, object> = {};
  for (const { name, routes } of routeGroups) {
    for (const route of routes) {
      const operation = describeOperation(route, name, schemas);
      paths[route.path] = { ...paths[route.path], [route.method.toLowerCase()]: operation };
    }
  }

  return {
    openapi: '3.1.0',
    info: { title: 'Postbode API', version: '1', description: API_SUMMARY },
    servers: [{ url: publicUrl + API_ROOT }],
    security: [{ key: [] }],
    tags: routeGroups.map(({ name, description }) => ({ name, description })),
    paths,
    components: {
      securitySchemes: { key: { type: 'http', scheme: 'bearer' } },
      schemas: schemas.named,
    },
  };
}
