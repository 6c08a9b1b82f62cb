import type { IncomingMessage } from 'node:http';
import createRouter, { type HTTPMethod } from 'find-my-way';
import { authorize } from '@/lib/access/permissions';
import { productFileJsonSchema } from '@/lib/catalog/product-file';
import { Refusal } from '@/lib/values/refusal';
import type { Context } from '@/lib/context';
import { jsonAnswer, type Answer } from '../http/answer';
import { methodNotAllowed } from '../http/problem';
import { pathOf, readQuery } from '../http/request';
import { authenticate, waitLimitOf } from './authenticate';
import { answerMcp } from './mcp/answer-mcp';
import { describeApi } from './openapi';
import { referencePage } from './reference/page';
import { API_ROOT, type PathParams, type Route } from './route';
import { routeGroups } from './route-table';

type Responder = (request: IncomingMessage, params: PathParams) => Answer | Promise<Answer>;

const METHODS: HTTPMethod[] = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE'];
/** Services judge an id's length. The router's own default is shorter than an organization's id. */
const MAX_PARAM_LENGTH = 16 * 1024;

function responderOf(ctx: Context, route: Route): Responder {
  const queryNames = route.query && Object.keys(route.query.shape);
  return async (request, params) => {
    const waitLimit = waitLimitOf(request);
    const actor = await authenticate(ctx, request, waitLimit);
    // A publish with the wrong one of the vendor's keys is read all the same, so that staff can find it.
    const isNoted = route.permission === 'publish' && actor.organizationId === null;
    if (!isNoted) authorize(actor, route.permission);
    const query = queryNames ? readQuery(request, queryNames) : {};
    return route.handle({ ctx, actor, request, params, query, waitLimit });
  };
}

/** Any site may read it, so that API explorers and editors can. */
function openDocument(document: object): Answer {
  return { ...jsonAnswer(200, document), headers: { 'Access-Control-Allow-Origin': '*' } };
}

/** Answers a request under /api/v1, or throws a Refusal. */
export function createApi(ctx: Context): (request: IncomingMessage) => Answer | Promise<Answer> {
  const router = createRouter({ ignoreTrailingSlash: true, maxParamLength: MAX_PARAM_LENGTH });
  const openApiAnswer = openDocument(describeApi(ctx.config.publicUrl));
  const productSchemaAnswer = openDocument(productFileJsonSchema());
  const referenceAnswer = referencePage(ctx.config.publicUrl);

  function add(method: HTTPMethod, path: string, respond: Responder): void {
    const pattern = API_ROOT + path.replace(/\{(\w+)\}/g, ':$1');
    // Only the router's look-up is used, and it hands back the last argument as `store`.
    router.on(method === 'GET' ? ['GET', 'HEAD'] : method, pattern, () => undefined, respond);
  }

  for (const route of routeGroups.flatMap((group) => group.routes)) {
    add(route.method, route.path, responderOf(ctx, route));
  }
  add('POST', '/mcp', (request) => answerMcp(ctx, request));
  add('GET', '/openapi.json', () => openApiAnswer);
  add('GET', '/product.schema.json', () => productSchemaAnswer);
  add('GET', '/docs', () => referenceAnswer);

  return (request) => {
    const path = pathOf(request);
    const found = router.find(request.method as HTTPMethod, path);
    if (found !== null) return (found.store as Responder)(request, found.params as PathParams);

    const allowed = METHODS.filter((method) => router.find(method, path) !== null);
    if (allowed.length > 0) return methodNotAllowed(allowed);
    throw new Refusal('not_found', `There is no such call. ${API_ROOT}/docs lists them all.`);
  };
}
