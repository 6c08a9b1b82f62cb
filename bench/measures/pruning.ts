import { setTimeout as sleep } from 'node:timers/promises';
import { eventIdFloor } from '@/lib/values/ids';
import { addMs, DAY } from '@/lib/values/time';
import type { Context } from '@/lib/context';
import { addCustomers, queueEvents, withContext } from '../rig/customers';
import { medians, whole, type Finding } from '../rig/figures';
import { withBothParts } from '../rig/postbode';
import type { Rig } from '../rig/rig';
import { describeLatency, timeArrivals } from './latency';

const OLD_EVENTS = 100_000;
const longAgo = { now: (): Date => addMs(new Date(), -40 * DAY) };

/** Returns the rate of this bulk publishing, which is the fastest way in. */
async function addOldHistory(rig: Rig, ctx: Context): Promise<number> {
  const customers = await addCustomers(rig, ctx, { count: 10 });
  const start = performance.now();
  await queueEvents(ctx, customers, OLD_EVENTS);
  const seconds = (performance.now() - start) / 1000;

  await ctx.db.$executeRaw`
    WITH ended AS (
      UPDATE deliveries SET status = 'delivered', attempt_count = 1, due_at = NULL, ended_at = created_at
      RETURNING id, created_at
    )
    INSERT INTO attempts (delivery_id, number, started_at, duration_ms, status)
    SELECT id, 1, created_at, 1, 200 FROM ended`;
  await ctx.db.$executeRaw`VACUUM ANALYZE`;
  return OLD_EVENTS / seconds;
}

/** Returns how many seconds it took. */
async function prune(ctx: Context): Promise<number> {
  const start = performance.now();
  const where = { id: { lt: eventIdFloor(addMs(new Date(), -DAY)) } };
  await ctx.queue.boss.send('prune');
  while (await ctx.db.event.findFirst({ where, orderBy: { id: 'desc' } })) await sleep(200);
  return (performance.now() - start) / 1000;
}

async function pruneUnderTraffic(
  rig: Rig,
  url: string,
): Promise<Record<'publishing' | 'pruning' | 'p50' | 'p99', number>> {
  const publishing = await withContext(rig, url, (ctx) => addOldHistory(rig, ctx), {
    clock: longAgo,
  });

  return withContext(rig, url, async (ctx) => {
    const customers = await addCustomers(rig, ctx, { count: 10, isTimed: true });
    await rig.settle();
    return withBothParts(rig, url, async ({ port }) => {
      // The worker's own schedule could otherwise start before the clock does.
      await ctx.queue.boss.unschedule('prune');
      let seconds = NaN;
      const latency = await timeArrivals(rig, port, customers, async () => {
        seconds = await prune(ctx);
      });
      return { publishing, pruning: OLD_EVENTS / seconds, ...latency };
    });
  });
}

export async function measurePruning(rig: Rig): Promise<Finding[]> {
  const { publishing, pruning, ...latency } = await medians(rig.runs, () =>
    rig.withDatabase((url) => pruneUnderTraffic(rig, url)),
  );
  return [
    {
      measure: 'Pruning events with their deliveries and attempts',
      figure: `${whole(pruning)} a second, ${(pruning / publishing).toFixed(1)} times bulk publishing`,
      target: 'faster',
      isMet: pruning > publishing,
    },
    {
      measure: '  publish to arrival meanwhile',
      figure: describeLatency(latency),
      target: 'p99 250 ms',
      isMet: latency.p99 <= 250,
    },
  ];
}
