import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from '@/lib/context';
import { allShardNumbers, closeDueWindows, Scheduler } from '@/lib/delivery';
import { advanceOperation } from '@/lib/operations';

/** Returns whether there was anything to do. */
async function stepThroughJobs(ctx: Context): Promise<boolean> {
  const madeSummaries = await closeDueWindows(ctx);
  const operations = await ctx.db.operation.findMany({ where: { status: 'running' } });
  for (const { id } of operations) await advanceOperation(ctx, id);
  return madeSummaries || operations.length > 0;
}

/**
 * Runs a worker's scheduler until all that is due by the context's clock has been sent, without
 * waiting for jobs. With a clock that is moved by hand, days of traffic and retries take seconds.
 * It takes every shard, also from a worker that is running.
 */
export async function workUntilIdle(ctx: Context): Promise<void> {
  const faults: unknown[] = [];
  const scheduler = new Scheduler(ctx, { gathers: false, onFault: (error) => faults.push(error) });
  try {
    let hadJobs = await stepThroughJobs(ctx);
    await scheduler.take(allShardNumbers);
    for (let attempts = 0; ;) {
      while (!scheduler.isIdle && faults.length === 0) await sleep(1);
      if (faults.length > 0) throw faults[0];
      if (!hadJobs && scheduler.attemptCount === attempts) return;

      attempts = scheduler.attemptCount;
      hadJobs = await stepThroughJobs(ctx);
      await scheduler.catchUp();
    }
  } finally {
    scheduler.close();
  }
}
