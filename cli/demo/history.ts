// Makes a past with the real pipeline, by skipping the clock from each thing to do to the next.
import { BATCH_WAIT_MS } from '@/lib/destinations';
import { MAX_BULK_EVENTS, publishEvents } from '@/lib/publishing';
import { STRAGGLER_WAIT_MS } from '@/lib/delivery';
import { addMs, DAY, MINUTE, SECOND } from '@/lib/values/time';
import type { Context } from '@/lib/context';
import { workUntilIdle } from '@/worker/work-until-idle';
import { sampleEvents } from './sample-events';
import type { Customer } from './set-up';
import type { SkippingClock } from './skipping-clock';

export const HISTORY_MS = DAY;

export interface Moment {
  minutesAgo: number;
  happen(): unknown;
}

export async function publishSamples(
  ctx: Context,
  { product, organization, key }: Customer,
  count: number,
): Promise<void> {
  for (let left = count; left > 0; left -= MAX_BULK_EVENTS) {
    const events = sampleEvents(product, organization.externalId, Math.min(left, MAX_BULK_EVENTS));
    await publishEvents(ctx, key.actor, JSON.stringify({ events }));
  }
}

/** When the next retry or summary is due. What waits for a reader is never due. */
async function findNextWork(ctx: Context): Promise<number> {
  const polled = await ctx.db.endpoint.findMany({ where: { mode: 'poll' }, select: { id: true } });
  const [deliveries, endpoints] = await Promise.all([
    ctx.db.pendingDelivery.aggregate({
      where: {
        line: { notIn: ['held', 'held_recovered'] },
        endpointId: { notIn: polled.map(({ id }) => id) },
      },
      _min: { dueAt: true },
    }),
    ctx.db.endpoint.aggregate({ _min: { windowTo: true } }),
  ]);
  return Math.min(
    deliveries._min.dueAt?.getTime() ?? Infinity,
    (endpoints._min.windowTo?.getTime() ?? Infinity) + STRAGGLER_WAIT_MS,
  );
}

async function workUntil(ctx: Context, clock: SkippingClock, end: Date): Promise<void> {
  for (;;) {
    // A second late, so that retries that are due almost together take one round.
    const next = Math.max(await findNextWork(ctx), clock.now().getTime()) + SECOND;
    if (next >= end.getTime()) return clock.skipTo(end);
    clock.skipTo(new Date(next));
    await workUntilIdle(ctx);
  }
}

/** `clock` is the context's, and ends in the present. No worker may run meanwhile. */
export async function makeHistory(
  ctx: Context,
  clock: SkippingClock,
  moments: Moment[],
  stopping: AbortSignal,
): Promise<void> {
  const present = new Date();
  const inOrder = moments.toSorted((first, second) => second.minutesAgo - first.minutesAgo);

  for (const { minutesAgo, happen } of inOrder) {
    if (stopping.aborted) return;
    await workUntil(ctx, clock, addMs(present, -minutesAgo * MINUTE));
    await happen();
    clock.skipTo(addMs(clock.now(), BATCH_WAIT_MS));
    await workUntilIdle(ctx);
  }
  await workUntil(ctx, clock, present);
  clock.skipTo(new Date());
}
