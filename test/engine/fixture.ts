// The pipeline tests start a new scheduler for each step. These keep one running, as a worker does.
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { onTestFinished, vi } from 'vitest';
import type { Context } from '@/lib/context';
import { Scheduler } from '@/lib/delivery/scheduler/scheduler';
import { newsChannel, parseNews } from '@/lib/delivery/store/news';
import { allShardNumbers } from '@/lib/delivery/store/shards';
import { closeContext } from '@/lib/runtime';
import { startWorker } from '@/worker/main';
import { pipelineWorld } from '../pipeline/fixture';
import type { Receiver } from '../support/receiver';
import type { WorldOptions } from '../support/world';

export function eventually<Result>(check: () => Result | Promise<Result>) {
  return vi.waitFor(check, { timeout: 45_000, interval: 20 });
}

export const idsSeenBy = ({ requests }: Receiver) =>
  requests.map(({ headers }) => headers['kennmarq-event-id']);

/** From now on the receiver's requests wait, each until the test calls its entry with a status. */
export function holdRequests(receiver: Receiver) {
  const held: ((status: number) => void)[] = [];
  receiver.respond = () => new Promise((answer) => held.push(answer));
  return held;
}

export function engineWorld(options?: Pick<WorldOptions, 'products'>) {
  const world = pipelineWorld(options);

  /** A scheduler with all shards, which hears the news, until the test ends. */
  async function runScheduler(ctx: Context = world.ctx) {
    const faults: unknown[] = [];
    const scheduler = new Scheduler(ctx, { gathers: false, onFault: (err) => faults.push(err) });
    const stop = new AbortController();
    const markChannel = ctx.channel('mark');
    let marks = 0;
    await new Promise<void>((onConnect) => {
      const handlers = {
        [newsChannel(ctx)]: (payload: string) => scheduler.hear(parseNews(payload)),
        [markChannel]: () => void (marks += 1),
      };
      void ctx.listen({ handlers, onConnect }, stop.signal);
    });
    onTestFinished(() => {
      stop.abort();
      scheduler.close();
    });
    await scheduler.take(allShardNumbers);

    /** Resolves once the news of all that was committed before has been heard. */
    async function hearAll() {
      const before = marks;
      await world.ctx.db.$executeRaw`SELECT pg_notify(${markChannel}, '')`;
      while (marks === before) await sleep(1);
    }

    async function rest() {
      await hearAll();
      await eventually(() => {
        if (!scheduler.isIdle) throw new Error('The scheduler is still busy.');
      });
    }

    /** Moves the clock on, and spares the test the second that the scheduler may take to notice. */
    async function advance(seconds: number) {
      world.clock.advance(seconds);
      await scheduler.catchUp();
    }

    return { scheduler, faults, hearAll, rest, advance };
  }

  /** A real worker with connections of its own, until it is stopped or the test ends. */
  async function runWorker(change: (ctx: Context) => Context = (ctx) => ctx) {
    const ctx = await world.startContext('worker');
    const worker = await startWorker(change(ctx));
    let stopped: Promise<void> | undefined;
    const stop = () => (stopped ??= worker.stop().then(() => closeContext(ctx)));
    onTestFinished(stop);
    return { stop };
  }

  /** Runs a statement in a transaction that stays open until the returned function is called. */
  async function keepOpen(statement: string, values: unknown[] = [], isolation = 'READ COMMITTED') {
    const client = new pg.Client(world.ctx.config.databaseUrl);
    await client.connect();
    await client.query(`BEGIN ISOLATION LEVEL ${isolation}`);
    await client.query(statement, values);
    onTestFinished(() => client.end());
    return () => client.query('ROLLBACK');
  }

  /** Organizations with one endpoint each, at a receiver of its own. */
  async function setUpMany(count: number, productId = 'kennmarq') {
    const customers: Awaited<ReturnType<typeof world.setUp>>[] = [];
    while (customers.length < count) customers.push(await world.setUp(productId));
    return customers;
  }

  const pendingCount = () => world.ctx.db.pendingDelivery.count();

  return Object.assign(world, { runScheduler, runWorker, keepOpen, setUpMany, pendingCount });
}
