import { setTimeout as sleep } from 'node:timers/promises';
import { addCustomers, queueEvents, withContext, type Customers } from '../rig/customers';
import { median, medians, percentile, type Finding } from '../rig/figures';
import { publishSteadily } from '../rig/load';
import { withBothParts } from '../rig/postbode';
import type { Rig } from '../rig/rig';

const EVENTS_PER_SECOND = 200;
const WARM_UP_MS = 2000;
/** With the warm-up, long enough for hanging requests to time out and make way for others. */
const MEASURE_MS = 10_000;

export type Latency = Record<'p50' | 'p99', number>;

interface Neighbours {
  count: number;
  delayMs: number | null;
  queued: number;
}

/** From just before each publish request to the event's arrival, while `during` lasts. */
export async function timeArrivals(
  { receiver }: Rig,
  port: number,
  customers: Customers,
  during: () => Promise<unknown>,
): Promise<Latency> {
  async function publishAndWait(until: Promise<unknown>): Promise<number[]> {
    await receiver.reset();
    const sent = await publishSteadily(port, customers, EVENTS_PER_SECOND, until);
    await receiver.waitUntil(({ timed }) => timed >= sent);
    return (await receiver.tally()).latenciesMs;
  }

  await publishAndWait(sleep(WARM_UP_MS));
  const latencies = await publishAndWait(during());
  return { p50: median(latencies), p99: percentile(latencies, 0.99) };
}

function latencyBeside(rig: Rig, neighbours: Neighbours): Promise<Latency> {
  return rig.withDatabase(async (original) => {
    const customers = await withContext(rig, original, async (ctx) => {
      await queueEvents(ctx, await addCustomers(rig, ctx, neighbours), neighbours.queued);
      return addCustomers(rig, ctx, { count: 10, isTimed: true });
    });

    async function measureOnce(url: string): Promise<Latency> {
      await rig.settle();
      return withBothParts(rig, url, ({ port }) =>
        timeArrivals(rig, port, customers, () => sleep(MEASURE_MS)),
      );
    }
    return medians(rig.runs, () => rig.withDatabase(measureOnce, original));
  });
}

export function describeLatency({ p50, p99 }: Latency): string {
  return `p50 ${p50.toFixed(0)} ms, p99 ${p99.toFixed(0)} ms`;
}

export async function measureLatency(rig: Rig): Promise<Finding[]> {
  const quiet = await latencyBeside(rig, { count: 0, delayMs: 0, queued: 0 });
  const hanging = await latencyBeside(rig, { count: 200, delayMs: null, queued: 10_000 });
  const backlog = await latencyBeside(rig, { count: 1, delayMs: 0, queued: 100_000 });

  const allowed = Math.max(2 * quiet.p99, quiet.p99 + 100);
  const beside = (what: string, latency: Latency): Finding => ({
    measure: `  beside ${what}`,
    figure: describeLatency(latency),
    target: `p99 ${allowed.toFixed(0)} ms`,
    isMet: latency.p99 <= allowed,
  });

  return [
    {
      measure: `Publish to arrival at ${EVENTS_PER_SECOND} events a second`,
      figure: describeLatency(quiet),
      target: 'p50 25 ms, p99 250 ms',
      isMet: quiet.p50 <= 25 && quiet.p99 <= 250,
    },
    beside('200 hanging endpoints', hanging),
    beside('one endpoint with 100,000 queued', backlog),
  ];
}
