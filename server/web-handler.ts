import { Refusal } from '@/lib/values/refusal';
import type { Context } from '@/lib/context';
import { addApi } from './api/add-api';
import { API_ROOT } from './api/route';
import { checkAnswer, healthyAnswer, type Check } from './health';
import { answering, createApp } from './http/create-app';
import type { Handler } from './http/listen';
import { createMetricsAnswer } from './metrics';
import { once } from '@/lib/values/once';

interface WebParts {
  isReady: Check;
  handlePage: Handler;
  /** Aborts when the process begins to stop. */
  stopping: AbortSignal;
}

const NOT_A_PAGE = new RegExp(`^(${API_ROOT}|/healthz|/readyz|/metrics)($|[/?])`);

const SVIX_PATH = new RegExp(`^${API_ROOT}/(app|event-type|auth|health)($|[/?])`);

/** Fastify answers the API and the operator's paths. Pages go to Next without passing through it. */
export function createWebHandler(
  ctx: Context,
  { isReady, handlePage, stopping }: WebParts,
): Handler {
  const unknownPath = `There is no such call. ${API_ROOT}/docs lists them all.`;
  const app = createApp(ctx.log, new Refusal('not_found', unknownPath));
  const answerMetrics = createMetricsAnswer(ctx);

  addApi(app, ctx, stopping);
  // Load balancers check with GET, HEAD or OPTIONS.
  app.all(
    '/healthz',
    answering(() => healthyAnswer),
  );
  app.all(
    '/readyz',
    answering(() =>
      checkAnswer(isReady, 'The database cannot be reached, or has not been migrated.'),
    ),
  );
  app.get(
    '/metrics',
    answering((request) => answerMetrics(request.raw)),
  );
  const loadSvix = once(async () =>
    (await import('./svix/handler')).createSvixHandler(ctx, isReady),
  );
  const starting = Promise.resolve(app.ready());

  return async (request, response) => {
    if (!NOT_A_PAGE.test(request.url ?? '/')) return handlePage(request, response);
    if (SVIX_PATH.test(request.url ?? '/')) return (await loadSvix())(request, response);
    await starting;
    app.routing(request, response);
  };
}
