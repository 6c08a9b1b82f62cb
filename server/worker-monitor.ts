import { notFound } from '@/lib/values/refusal';
import type { Context } from '@/lib/context';
import { checkAnswer, type Check } from './health';
import { sendAnswer } from './http/answer';
import { listen, type Handler, type RunningServer } from './http/listen';
import { pathOf } from './http/request';
import { createMetricsAnswer } from './metrics';

/** A worker's /healthz and /metrics. */
export function startWorkerMonitor(
  ctx: Context,
  { port, isHealthy }: { port: number; isHealthy: Check },
): Promise<RunningServer> {
  const answerMetrics = createMetricsAnswer(ctx);

  const handle: Handler = async (request, response) => {
    const path = pathOf(request);
    if (path === '/healthz') {
      sendAnswer(response, await checkAnswer(isHealthy, 'This worker is not taking work.'));
    } else if (path === '/metrics') {
      sendAnswer(response, await answerMetrics(request));
    } else {
      throw notFound('path');
    }
  };
  return listen(handle, { host: ctx.config.host, port, log: ctx.log });
}
