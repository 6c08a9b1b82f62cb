// pg-boss hands out the shards, as one job each, and takes them from a worker that has gone silent.
// Each worker holds an even share: it fetches while it has too few, and gives back what it has too
// many of, so a worker that comes later gets its part.
import type { Context } from '@/lib/context';
import type { Scheduler } from '@/lib/delivery/scheduler/scheduler';
import { allShardNumbers, readFences, SHARD_COUNT } from '@/lib/delivery/store/shards';

/** Well within the silence after which pg-boss takes a job away. */
const HEARTBEAT_MS = 3000;

export class ShardHolder {
  /** The id of each shard's job, by the shard's number. */
  private readonly jobs = new Map<number, string>();
  private touchedAt = -Infinity;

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
    if (this.jobs.size < share) await this.fetch(share - this.jobs.size);
  }

  private async heartbeat(): Promise<void> {
    if (this.isEmpty) return;
    const { boss } = this.ctx.queue;
    const jobs = [...this.jobs];
    const answer = await boss.touch('shard', [...this.jobs.values()]);
    this.touchedAt = performance.now();

    const settled = (answer as { settled: string[] | null }).settled ?? [];
    for (const [number, jobId] of jobs) {
      if (!settled.includes(jobId)) this.jobs.delete(number);
    }

    // A shard whose job was lost is served on until someone else takes it, which may well be us.
    const fences = new Map(
      (await readFences(this.ctx.prepared)).map(({ number, fence }) => [number, fence]),
    );
    for (const shard of this.scheduler.heldShards) {
      if (fences.get(shard.number) !== shard.fence) this.scheduler.lose(shard);
    }
  }

  /** A job goes back once its shard's attempts are recorded, so that a deploy repeats none. */
  private async giveBack(): Promise<void> {
    const held = new Set(this.scheduler.heldShards.map(({ number }) => number));
    const done = [...this.jobs].filter(
      ([number]) => !held.has(number) && !this.scheduler.isFinishing(number),
    );
    if (done.length === 0) return;

    await this.ctx.queue.boss.deleteJob(
      'shard',
      done.map(([, jobId]) => jobId),
    );
    for (const [number] of done) this.jobs.delete(number);
  }

  private async fetch(batchSize: number): Promise<void> {
    const { boss } = this.ctx.queue;
    // The queue takes one job for a key, so only those of shards that nobody holds are added.
    const unheld = allShardNumbers.filter((number) => !this.jobs.has(number));
    await boss.insert(
      'shard',
      unheld.map((number) => ({ singletonKey: String(number), data: { number } })),
    );

    const fetched = await boss.fetch<{ number: number }>('shard', { batchSize });
    for (const { id, data } of fetched) this.jobs.set(data.number, id);

    const held = new Set(this.scheduler.heldShards.map(({ number }) => number));
    const fresh = fetched.map(({ data }) => data.number).filter((number) => !held.has(number));
    if (fresh.length > 0) await this.scheduler.take(fresh);
  }
}
