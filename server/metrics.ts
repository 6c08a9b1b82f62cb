import { timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { collectDefaultMetrics, Registry } from 'prom-client';
import { Refusal } from '@/lib/values/refusal';
import { hashToken } from '@/lib/platform/encryption';
import type { Context } from '@/lib/context';
import { addGauges } from './gauges';
import type { Answer } from './http/answer';
import { bearerToken } from './http/request';

/** Hashed first, so that the time taken does not tell the length either. */
function isSameToken(given: string, expected: string): boolean {
  return timingSafeEqual(Buffer.from(hashToken(given)), Buffer.from(hashToken(expected)));
}

export function createMetricsAnswer(ctx: Context): (request: IncomingMessage) => Promise<Answer> {
  const { metricsToken } = ctx.config;
  if (metricsToken === null) {
    return () =>
      Promise.reject(new Refusal('not_found', 'Set POSTBODE_METRICS_TOKEN for metrics.'));
  }

  const registry = Registry.merge([ctx.metrics.registry]);
  collectDefaultMetrics({ register: registry });
  const readGauges = addGauges(ctx, registry);

  return async (request) => {
    if (!isSameToken(bearerToken(request) ?? '', metricsToken)) {
      throw new Refusal('unauthorized', 'Send POSTBODE_METRICS_TOKEN as a bearer token.');
    }
    await readGauges();
    return { status: 200, content: { type: registry.contentType, text: await registry.metrics() } };
  };
}
