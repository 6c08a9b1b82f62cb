import { timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { collectDefaultMetrics, Registry } from 'prom-client';
import { Refusal } from '@/lib/domain/refusal';
import { hashToken } from '@/lib/infra/encryption';
import type { Context } from '@/lib/services/context';
import type { Answer } from './http/answer';
import { bearerToken } from './http/request';

/** Hashed first, so that the time taken does not tell the length either. */
function isSameToken(given: string, expected: string): boolean {
  return timingSafeEqual(Buffer.from(hashToken(given)), Buffer.from(hashToken(expected)));
}

function createRegistry(ctx: Context): Registry {
  const registry = Registry.merge([ctx.metrics.registry]);
  collectDefaultMetrics({ register: registry });
  return registry;
}

export function createMetricsAnswer(ctx: Context): (request: IncomingMessage) => Promise<Answer> {
  const { metricsToken } = ctx.config;
  if (metricsToken === null) {
    return () =>
      Promise.reject(new Refusal('not_found', 'Set POSTBODE_METRICS_TOKEN for metrics.'));
  }

  const registry = createRegistry(ctx);
  return async (request) => {
    if (!isSameToken(bearerToken(request) ?? '', metricsToken)) {
      throw new Refusal('unauthorized', 'Send POSTBODE_METRICS_TOKEN as a bearer token.');
    }
    return { status: 200, content: { type: registry.contentType, text: await registry.metrics() } };
  };
}
