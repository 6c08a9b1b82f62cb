import type { FastifyInstance } from 'fastify';
import { once } from '@/lib/values/once';
import { productFileJsonSchema } from '@/lib/catalog';
import type { Context } from '@/lib/context';
import { jsonAnswer, type Answer } from '../http/answer';
import { answering } from '../http/create-app';
import { readQuery } from '../http/request';
import { identifyCaller } from './identify-caller';
import { API_ROOT, type PathParams, type Route } from './route';
import { routeGroups } from './route-table';
import { addPolling } from './routes/polling';

function addRoute(app: FastifyInstance, ctx: Context, route: Route): void {
  const queryNames = route.query && Object.keys(route.query.shape);
  app.route({
    method: route.method,
    url: API_ROOT + route.path.replace(/\{(\w+)\}/g, ':$1'),
    handler: answering(async ({ raw: request, params }) => {
      const caller = await identifyCaller(ctx, request, route.permission);
      const query = queryNames ? readQuery(request, queryNames) : {};
      return route.handle({ ctx, request, params: params as PathParams, query, ...caller });
    }),
  });
}

/** Any site may read it, so that API explorers and editors can. */
function openDocument(document: object): Answer {
  return { ...jsonAnswer(200, document), headers: { 'Access-Control-Allow-Origin': '*' } };
}

function addDescriptions(app: FastifyInstance, publicUrl: string): void {
  const productSchema = once(() => openDocument(productFileJsonSchema()));
  app.get(`${API_ROOT}/product.schema.json`, answering(productSchema));

  const openApi = once(async () => {
    const { describeApi } = await import('./openapi');
    return openDocument(describeApi(publicUrl));
  });
  app.get(`${API_ROOT}/openapi.json`, answering(openApi));

  const reference = once(async () => (await import('./reference')).createReference(publicUrl));
  // Scalar has its page only under a path that ends in a slash.
  for (const path of [`${API_ROOT}/docs/`, `${API_ROOT}/docs/js/scalar.js`]) {
    app.get(path, async (request, reply) => {
      const referenceApp = await reference();
      request.raw.url = path;
      referenceApp.routing(request.raw, reply.hijack().raw);
    });
  }
}

/** All under /api/v1. What only MCP or the descriptions need is loaded at its first use. */
export function addApi(app: FastifyInstance, ctx: Context, stopping: AbortSignal): void {
  for (const route of routeGroups.flatMap((group) => group.routes)) addRoute(app, ctx, route);
  addPolling(app, ctx, stopping);
  addDescriptions(app, ctx.config.publicUrl);

  app.post(
    `${API_ROOT}/mcp`,
    answering(async ({ raw: request }) => {
      const { actor } = await identifyCaller(ctx, request, 'read');
      const { answerMcp } = await import('./mcp/answer-mcp');
      return answerMcp(ctx, actor, request);
    }),
  );
}
