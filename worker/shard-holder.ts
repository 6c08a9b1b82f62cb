// pg-boss hands out the shards, as one job each, and takes them from a worker that has gone silent.
// Each worker holds an even share: it fetches while it has too few, and gives back what it has too
// many of, so a worker that comes later gets its part.
//
// Taking a shard from a worker that still sends for it repeats what that worker has in hand. So a
// worker sends only for shards whose jobs it has, and renews a job before anyone else can fetch it.
import { fromPrisma, type JobInsert } from 'pg-boss';
import type { Context } from '@/lib/context';
import { allShardNumbers, readFences, SHARD_COUNT, type Scheduler } from '@/lib/delivery';
import { HOUR, SECOND } from '@/lib/values/time';

/** Well within the silence after which pg-boss takes a job away. */
const HEARTBEAT_MS = 3 * SECOND;
/** Well within the age at which pg-boss ends a job, however alive its holder is. */
const RENEW_MS = HOUR;
/** A worker that could not reach the database for this long may have been given up for dead. */
const CUT_OFF_MS = 8 * SECOND;
/** How long the others get to come back from an outage that they probably shared. */
const COME_BACK_MS = 5 * SECOND;
/** Lets a worker fetch the very jobs that it has just added. */
const RENEWAL_PRIORITY = 1;

interface ShardJob {
  number: number;
}

function jobFor(number: number, priority = 0): JobInsert<ShardJob> {
  return { singletonKey: String(number), data: { number }, priority };
}

export class ShardHolder {
  /** By the shard's number. `renewAt` is by the context's clock. */
  private readonly jobs = new Map<number, { id: string; renewAt: number }>();
  private touchedAt = performance.now();
  private mayFetchAt = 0;

  constructor(
    private readonly ctx: Context,
    private readonly scheduler: Scheduler,
  ) {}

  get isEmpty(): boolean {
    return this.jobs.size === 0;
  }

  /** With no workers to share among, it gives everything back. */
  async rebalance(workers: number): Promise<void> {
    const share = workers === 0 ? 0 : Math.ceil(SHARD_COUNT / workers);
    for (const shard of this.scheduler.heldShards.slice(share)) this.scheduler.lose(shard);

    if (performance.now() - this.touchedAt >= HEARTBEAT_MS) await this.heartbeat();
    await this.giveBack();
    if (this.jobs.size < share && performance.now() >= this.mayFetchAt) {
      await this.fetch(share - this.jobs.size);
    }
  }

  private async heartbeat(): Promise<void> {
    if (!this.isEmpty) await this.keepJobs();
    const now = performance.now();
    // If nobody has taken our shards in all that time, the others were not there to do it.
    const wasOutage = now - this.touchedAt >= CUT_OFF_MS && this.scheduler.heldShards.length > 0;
    if (wasOutage) this.mayFetchAt = now + COME_BACK_MS;
    this.touchedAt = now;
  }

  private async keepJobs(): Promise<void> {
    const { scheduler, jobs } = this;
    const answer = await this.ctx.queue.boss.touch('shard', this.idsOf([...jobs.keys()]));
    const touched = (answer as { settled: string[] | null }).settled ?? [];

    const fences = new Map(
      (await readFences(this.ctx.prepared)).map(({ number, fence }) => [number, fence]),
    );
    const now = this.ctx.clock.now().getTime();
    const toRenew: number[] = [];
    for (const shard of scheduler.heldShards) {
      const job = jobs.get(shard.number);
      if (job === undefined || fences.get(shard.number) !== shard.fence) scheduler.lose(shard);
      else if (!touched.includes(job.id) || job.renewAt <= now) toRenew.push(shard.number);
    }
    if (toRenew.length > 0) await this.renew(toRenew.sort((first, second) => first - second));
  }

  /** In one transaction, so that no other worker sees the new jobs before they are ours. */
  private async renew(numbers: number[]): Promise<void> {
    const { boss } = this.ctx.queue;
    const renewed = await this.ctx.db.$transaction(async (tx) => {
      const db = fromPrisma(tx);
      await boss.deleteJob('shard', this.idsOf(numbers), { db });
      const successors = numbers.map((number) => jobFor(number, RENEWAL_PRIORITY));
      await boss.insert('shard', successors, { db });
      const only = { minPriority: RENEWAL_PRIORITY, batchSize: numbers.length };
      return boss.fetch<ShardJob>('shard', { ...only, db });
    });

    for (const number of numbers) this.jobs.delete(number);
    this.keep(renewed);
    // Another worker was quicker to add a job for these.
    for (const shard of this.scheduler.heldShards) {
      if (!this.jobs.has(shard.number)) this.scheduler.lose(shard);
    }
  }

  /** A job goes back once its shard's attempts are recorded, so that a deploy repeats none. */
  private async giveBack(): Promise<void> {
    const held = new Set(this.scheduler.heldShards.map(({ number }) => number));
    const done = [...this.jobs.keys()].filter(
      (number) => !held.has(number) && !this.scheduler.isFinishing(number),
    );
    if (done.length === 0) return;

    await this.ctx.queue.boss.deleteJob('shard', this.idsOf(done));
    for (const number of done) this.jobs.delete(number);
  }

  private async fetch(batchSize: number): Promise<void> {
    const { boss } = this.ctx.queue;
    // The queue takes one job for a key, so only those of shards that nobody holds are added.
    const unheld = allShardNumbers.filter((number) => !this.jobs.has(number));
    await boss.insert(
      'shard',
      unheld.map((number) => jobFor(number)),
    );

    const fetched = await boss.fetch<ShardJob>('shard', { batchSize });
    this.keep(fetched);
    if (fetched.length > 0) await this.scheduler.take(fetched.map(({ data }) => data.number));
  }

  private keep(fetched: readonly { id: string; data: ShardJob }[]): void {
    const renewAt = this.ctx.clock.now().getTime() + RENEW_MS;
    for (const { id, data } of fetched) this.jobs.set(data.number, { id, renewAt });
  }

  private idsOf(numbers: readonly number[]): string[] {
    return numbers.flatMap((number) => this.jobs.get(number)?.id ?? []);
  }
}
