import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { LANE_CHANNEL, REVISION_CHANNEL } from '@/lib/platform/queue';
import type { Context } from '@/lib/context';
import { sweep } from '@/lib/delivery/sweep';
import { reportPresence, withdrawPresence } from '@/lib/delivery/worker-presence';
import { startJobs } from './jobs';
import { LanePool } from './lane-pool';
import { repeat } from './repeat';

const SWEEP_MS = 1000;
const HEARTBEAT_MS = 3000;
const PRESENCE_MS = 5000;
const UNHEALTHY_AFTER_MS = 15_000;

export interface Worker {
  /** Resolves once all that was in hand is finished and recorded. */
  stop(): Promise<void>;
  /** Whether it has lately been able to look for work. */
  isHealthy(): boolean;
}

/** Needs `ctx.queue.boss` to be started. Any number of workers can share a database. */
export async function startWorker(ctx: Context): Promise<Worker> {
  const { log } = ctx;
  const identity = { id: randomUUID(), host: hostname(), startedAt: ctx.clock.now() };
  const pool = new LanePool(ctx);
  const stopping = new AbortController();
  // Lanes need their heartbeat until the last of their attempts is recorded.
  const drained = new AbortController();
  let sweptAt = performance.now();

  async function sweepOnce(): Promise<void> {
    await sweep(ctx);
    sweptAt = performance.now();
  }

  const endJobs = await startJobs(ctx, stopping.signal);
  const handlers = {
    [LANE_CHANNEL]: (ids: string): void => pool.hear(ids.split(',')),
    [REVISION_CHANNEL]: (id: string): void => pool.revise(id),
  };
  const heartbeat = (): Promise<void> => pool.heartbeat();
  const presence = (): Promise<void> => reportPresence(ctx, identity);
  const loops = [
    pool.run(stopping.signal).finally(() => drained.abort()),
    ctx.listen({ handlers }, stopping.signal),
    repeat({ name: 'sweep', everyMs: SWEEP_MS, run: sweepOnce }, log, stopping.signal),
    repeat({ name: 'heartbeat', everyMs: HEARTBEAT_MS, run: heartbeat }, log, drained.signal),
    repeat({ name: 'presence report', everyMs: PRESENCE_MS, run: presence }, log, drained.signal),
  ];

  return {
    isHealthy: () => performance.now() - sweptAt < UNHEALTHY_AFTER_MS,
    async stop() {
      stopping.abort();
      await Promise.all([...loops, endJobs()]);
      await withdrawPresence(ctx, identity).catch((err: unknown) =>
        log.warn({ err }, 'The worker could not sign off'),
      );
    },
  };
}
