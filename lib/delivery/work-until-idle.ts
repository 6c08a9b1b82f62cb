import type { Context } from '@/lib/context';
import { advanceRecovery } from '@/lib/recovery/advance-recovery';
import { closeDueWindows } from './summaries/close-due-windows';
import { Budget } from './budget';
import { findDueLanes } from './find-due-lanes';
import { Lane } from './lane';

/** Returns whether there was anything to do. */
async function workOneRound(ctx: Context): Promise<boolean> {
  const madeSummaries = await closeDueWindows(ctx);

  const recoveries = await ctx.db.recovery.findMany({ where: { status: 'running' } });
  for (const { id } of recoveries) await advanceRecovery(ctx, id);

  const options = { budget: new Budget(), lingerMs: 0 };
  const endpointIds = await findDueLanes(ctx);
  await Promise.all(endpointIds.map((id) => new Lane(ctx, id, options).run()));

  return madeSummaries || recoveries.length > 0 || endpointIds.length > 0;
}

/**
 * Sends all that is due by the context's clock, without waiting for jobs. With a clock that is
 * moved by hand, days of traffic and retries take seconds.
 */
export async function workUntilIdle(ctx: Context): Promise<void> {
  let isBusy = true;
  while (isBusy) isBusy = await workOneRound(ctx);
}
