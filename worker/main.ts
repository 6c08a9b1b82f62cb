import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from '@/lib/context';
import {
  newsChannel,
  parseNews,
  reportPresence,
  Scheduler,
  tellOfNetworkDown,
  withdrawPresence,
} from '@/lib/delivery';
import { MINUTE, SECOND } from '@/lib/values/time';
import { startJobs, wakeDueJobs } from './jobs';
import { repeat } from './repeat';
import { ShardHolder } from './shard-holder';

const ROUND_MS = SECOND;
/** No news should ever be missed while the connection stands. This is in case some is. */
const CATCH_UP_MS = 5 * MINUTE;
const UNHEALTHY_AFTER_MS = 10 * SECOND;
/** How long a stopping worker waits for the database, beyond the longest attempt. */
const LAST_RECORD_MS = 5 * SECOND;
const DRAIN_POLL_MS = 50;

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
  const scheduler = new Scheduler(ctx, {
    gathers: true,
    onFault: (err, endpointId) => log.warn({ err, endpointId }, 'Sending was held up by a fault'),
  });
  const shards = new ShardHolder(ctx, scheduler);
  const stopping = new AbortController();
  let roundAt = performance.now();
  let catchUpAt = performance.now() + CATCH_UP_MS;
  let isListening = false;
  let toldOfNetwork: Date | null = null;

  async function round(): Promise<void> {
    const { networkDownSince, proxyFault } = scheduler;
    await shards.rebalance(await reportPresence(ctx, identity, networkDownSince));

    // The database may take our statements and yet have no room for the listener's connection.
    if (!isListening || performance.now() >= catchUpAt) {
      const wasDue = catchUpAt;
      await scheduler.catchUp();
      // A connection that was made anew meanwhile calls for another.
      if (catchUpAt === wasDue) catchUpAt = performance.now() + CATCH_UP_MS;
    }
    if (networkDownSince !== null && networkDownSince !== toldOfNetwork) {
      await tellOfNetworkDown(ctx, identity.host, networkDownSince, proxyFault);
      toldOfNetwork = networkDownSince;
    }
    await wakeDueJobs(ctx);
    roundAt = performance.now();
  }

  /** Each shard goes back as soon as its own attempts are recorded. */
  async function drain(): Promise<void> {
    const longest = Math.max(...[...ctx.products.values()].map((each) => each.timeoutSeconds));
    const deadline = performance.now() + longest * SECOND + LAST_RECORD_MS;
    const warn = (err: unknown): void => log.warn({ err }, 'The worker could not sign off');

    await withdrawPresence(ctx, identity).catch(warn);
    while (performance.now() < deadline) {
      const isReachable = await shards.rebalance(0).then(() => true, warn);
      if (scheduler.isIdle && (shards.isEmpty || !isReachable)) break;
      await sleep(isReachable ? DRAIN_POLL_MS : ROUND_MS);
    }
    scheduler.close();
  }

  const endJobs = await startJobs(ctx, stopping.signal);
  const subscription = {
    handlers: { [newsChannel(ctx)]: (payload: string) => scheduler.hear(parseNews(payload)) },
    onConnect() {
      isListening = true;
      catchUpAt = performance.now();
    },
    onDisconnect: () => void (isListening = false),
  };
  const listening = ctx.listen(subscription, stopping.signal);
  const rounds = repeat({ name: 'round', everyMs: ROUND_MS, run: round }, log, stopping.signal);

  return {
    isHealthy: () => performance.now() - roundAt < UNHEALTHY_AFTER_MS,
    async stop() {
      stopping.abort();
      // From here on no news is heard, so nothing new may start.
      for (const shard of scheduler.heldShards) scheduler.lose(shard);
      await Promise.all([listening, rounds.then(drain), endJobs()]);
    },
  };
}
