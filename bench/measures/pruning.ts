// Pruning beside live traffic, against bulk publishing, which is the fastest way in.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from '@/lib/context';
import { eventIdFloor } from '@/lib/values/ids';
import { addMs, DAY } from '@/lib/values/time';
import { addCustomers, queueEvents, withContext } from '../rig/customers';
import { describeLatency, medians, times, whole, type Finding, type Latency } from '../rig/figures';
import { endDeliveries } from '../rig/fill-history';
import { publisherOf, withBothParts } from '../rig/postbode';
import type { Rig } from '../rig/rig';
import { hasEventsBefore, logBytes, runSql } from '../rig/sql';
import { timeArrivals, timeArrivalsUntil, WARM_UP_MS } from './latency';

const OLD_EVENTS = 100_000;
const longAgo = { clock: { now: (): Date => addMs(new Date(), -40 * DAY) } };

export type Effort = Record<'seconds' | 'logBytes', number>;

export async function effortOf(url: string, work: () => Promise<unknown>): Promise<Effort> {
  const before = await logBytes(url);
  const start = performance.now();
  await work();
  const seconds = (performance.now() - start) / 1000;
  return { seconds, logBytes: (await logBytes(url)) - before };
}

async function prune(ctx: Context): Promise<void> {
  const floor = eventIdFloor(addMs(new Date(), -DAY));
  await ctx.queue.boss.send('prune');
  while (await hasEventsBefore(ctx.config.databaseUrl, floor)) await sleep(200);
}

async function pruneUnderTraffic(
  rig: Rig,
  url: string,
): Promise<Latency & Record<'publishing' | 'pruning', number>> {
  const events = rig.scaled(OLD_EVENTS);
  const old = await addCustomers(rig, url, { count: 10 }, longAgo);
  const publishOld = (ctx: Context): Promise<Effort> =>
    effortOf(url, () => queueEvents(ctx, old, events));
  const publishing = await withContext(rig, url, publishOld, longAgo);
  await endDeliveries(url);
  await runSql(url, 'VACUUM ANALYZE');

  const customers = await addCustomers(rig, url, { count: 10, isTimed: true });
  await rig.settle();
  return withContext(rig, url, (ctx) =>
    withBothParts(rig, url, async ({ port }) => {
      // The worker's own schedule could otherwise start before the clock does.
      await ctx.queue.boss.unschedule('prune');
      const publish = publisherOf(port, customers);
      await timeArrivals(rig, publish, { perSecond: 200, forMs: WARM_UP_MS });
      let seconds = NaN;
      const latency = await timeArrivalsUntil(rig, publish, 200, async () => {
        ({ seconds } = await effortOf(url, () => prune(ctx)));
      });
      return { publishing: events / publishing.seconds, pruning: events / seconds, ...latency };
    }),
  );
}

export async function measurePruning(rig: Rig): Promise<Finding[]> {
  const { publishing, pruning, ...latency } = await medians(rig.runs, () =>
    rig.withDatabase((url) => pruneUnderTraffic(rig, url)),
  );
  return [
    {
      measure: 'Pruning events with their deliveries and attempts',
      figure: `${whole(pruning)} a second, ${times(pruning, publishing)} bulk publishing`,
    },
    { measure: '  publish to arrival meanwhile', figure: describeLatency(latency) },
  ];
}
