// The metrics of the whole installation, which every process reads from the database at a scrape.
import { Gauge, type Registry } from 'prom-client';
import type { Context } from '@/lib/context';
import {
  countEndpointsByState,
  countPendingDeliveries,
  readQueueHealth,
  type QueueHealth,
  type StateCount,
} from '@/lib/overview';
import { endpointStatuses } from '@/lib/values/vocabulary';

/** Returns what brings the gauges up to date. */
export function addGauges(ctx: Context, registry: Registry): () => Promise<void> {
  const gauge = (name: string, help: string, labelNames: string[] = []): Gauge =>
    new Gauge({ name, help, labelNames, registers: [registry] });

  const databaseUp = gauge(
    'postbode_database_up',
    '1 if the gauges could be read. Else they are NaN.',
  );
  const oldestDue = gauge(
    'postbode_oldest_due_delivery_age_seconds',
    'How long the oldest due delivery has waited.',
  );
  const pending = gauge(
    'postbode_pending_deliveries',
    'Deliveries that are queued or await a retry.',
  );
  const workers = gauge('postbode_workers', 'Workers that are alive.');
  const endpoints = gauge('postbode_endpoints', "Customers' endpoints, by state.", ['state']);
  const alertEndpoints = gauge('postbode_alert_endpoints', 'Alert endpoints, by state.', ['state']);

  /** One after the other, so that a scrape leaves connections for others. */
  async function readAll(): Promise<{ queue: QueueHealth; states: StateCount[]; queued: number }> {
    const queue = await readQueueHealth(ctx);
    return {
      queue,
      states: await countEndpointsByState(ctx),
      queued: await countPendingDeliveries(ctx),
    };
  }

  return async () => {
    // The other metrics matter most when the database is away, so that must not fail the scrape.
    const read = await readAll().catch((err: unknown) => {
      ctx.log.warn({ err }, 'The gauges could not be read');
      return null;
    });
    databaseUp.set(read === null ? 0 : 1);
    oldestDue.set(read?.queue.oldestDueSeconds ?? NaN);
    workers.set(read?.queue.workersAlive ?? NaN);
    pending.set(read?.queued ?? NaN);

    for (const state of endpointStatuses) {
      endpoints.set({ state }, read === null ? NaN : 0);
      alertEndpoints.set({ state }, read === null ? NaN : 0);
    }
    for (const { state, isForAlerts, count } of read?.states ?? []) {
      (isForAlerts ? alertEndpoints : endpoints).set({ state }, count);
    }
  };
}
