import { timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import { Refusal } from '@/lib/values/refusal';
import { hashToken } from '@/lib/platform/encryption';
import type { Context } from '@/lib/context';
import { readQueueHealth } from '@/lib/overview';
import type { Answer } from './http/answer';
import { bearerToken } from './http/request';

/** Hashed first, so that the time taken does not tell the length either. */
function isSameToken(given: string, expected: string): boolean {
  return timingSafeEqual(Buffer.from(hashToken(given)), Buffer.from(hashToken(expected)));
}

/** The other metrics matter most when the database is away, so that must not fail the scrape. */
async function readOldestDueSeconds(ctx: Context): Promise<number> {
  try {
    return (await readQueueHealth(ctx)).oldestDueSeconds;
  } catch (err) {
    ctx.log.warn({ err }, 'The age of the oldest due delivery could not be read');
    return NaN;
  }
}

function createRegistry(ctx: Context): Registry {
  const registry = Registry.merge([ctx.metrics.registry]);
  collectDefaultMetrics({ register: registry });
  const oldestDue: Gauge = new Gauge({
    name: 'postbode_oldest_due_delivery_age_seconds',
    help: 'How long the oldest due delivery has waited. NaN while the database is away.',
    registers: [registry],
    collect: async () => oldestDue.set(await readOldestDueSeconds(ctx)),
  });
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
