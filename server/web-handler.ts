import type { Context } from '@/lib/context';
import { createApi } from './api/create-api';
import { API_ROOT } from './api/route';
import { checkAnswer, healthyAnswer, type Check } from './health';
import { sendAnswer } from './http/answer';
import type { Handler } from './http/listen';
import { pathOf } from './http/request';
import { createMetricsAnswer } from './metrics';

interface WebParts {
  isReady: Check;
  handlePage: Handler;
}

export function createWebHandler(ctx: Context, { isReady, handlePage }: WebParts): Handler {
  const answerApi = createApi(ctx);
  const answerMetrics = createMetricsAnswer(ctx);
  const apiPrefix = `${API_ROOT}/`;

  return async (request, response) => {
    const path = pathOf(request);
    if (path.startsWith(apiPrefix) || path === API_ROOT) {
      sendAnswer(response, await answerApi(request));
    } else if (path === '/healthz') {
      sendAnswer(response, healthyAnswer);
    } else if (path === '/readyz') {
      sendAnswer(response, await checkAnswer(isReady, 'The database is away, or not migrated.'));
    } else if (path === '/metrics') {
      sendAnswer(response, await answerMetrics(request));
    } else {
      await handlePage(request, response);
    }
  };
}
