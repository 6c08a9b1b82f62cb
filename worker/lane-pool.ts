import type { Job } from 'pg-boss';
import { coalesce } from '@/lib/platform/coalesce';
import { LINGER_MS } from '@/lib/platform/queue';
import { Signal } from '@/lib/platform/signal';
import type { Context } from '@/lib/context';
import { Budget } from '@/lib/delivery/budget';
import { Lane } from '@/lib/delivery/lane';

const MAX_LANES = 2000;
const JOBS_PER_FETCH = 100;
const POLL_MS = 2000;
/** While all places are taken, a lane that has had this long gives way to those in the queue. */
const TIME_SLICE_MS = 2000;
/** After this long it does so anyway, which lets a worker that came later take a share. */
const LONGEST_TURN_MS = 300_000;

type LaneJob = Job<{ endpointId: string }>;

interface Turn {
  job: LaneJob;
  lane: Lane;
  startedAt: number;
  ended: Promise<void>;
}

/**
 * Runs the lanes whose jobs this worker holds. pg-boss's own `work()` fetches again only when a
 * whole batch is done, so one slow endpoint would hold up the rest: here each takes its own time.
 */
export class LanePool {
  /** By endpoint id. */
  private readonly turns = new Map<string, Turn>();
  private readonly budget = new Budget();
  private readonly signal = new Signal();

  constructor(private readonly ctx: Context) {}

  /** These endpoints have news. Those whose lanes nobody holds have a job waiting. */
  hear(endpointIds: readonly string[]): void {
    for (const id of endpointIds) {
      const turn = this.turns.get(id);
      if (turn === undefined) this.signal.ring();
      else turn.lane.nudge();
    }
  }

  revise(endpointId: string): void {
    this.turns.get(endpointId)?.lane.revise();
  }

  /** Tells pg-boss that the lanes are alive. A dead worker's are taken from it when this stops. */
  async heartbeat(): Promise<void> {
    const jobIds = [...this.turns.values()].map(({ job }) => job.id);
    if (jobIds.length > 0) await this.ctx.queue.boss.touch('lane', jobIds);
  }

  /** Resolves after `stop`, once every attempt under way is recorded. */
  async run(stop: AbortSignal): Promise<void> {
    stop.addEventListener('abort', () => this.signal.ring());
    while (!stop.aborted) {
      const isFull = this.turns.size >= MAX_LANES;
      this.endTurnsOlderThan(isFull ? TIME_SLICE_MS : LONGEST_TURN_MS);
      const mayBeMore = !isFull && (await this.fetchJobs());
      if (!mayBeMore) await this.signal.wait(POLL_MS);
    }
    this.endTurnsOlderThan(0);
    await Promise.all([...this.turns.values()].map(({ ended }) => ended));
  }

  private endTurnsOlderThan(ageMs: number): void {
    const now = performance.now();
    for (const { lane, startedAt } of this.turns.values()) {
      if (now - startedAt >= ageMs) lane.yield();
    }
  }

  /** Returns whether more jobs may be waiting. */
  private async fetchJobs(): Promise<boolean> {
    const batchSize = Math.min(JOBS_PER_FETCH, MAX_LANES - this.turns.size);
    try {
      const jobs: LaneJob[] = await this.ctx.queue.boss.fetch('lane', { batchSize });
      for (const job of jobs) this.startTurn(job);
      return jobs.length === batchSize;
    } catch (err) {
      this.ctx.log.warn({ err }, 'Lanes could not be fetched');
      return false;
    }
  }

  private startTurn(job: LaneJob): void {
    const { endpointId } = job.data;
    const lane = new Lane(this.ctx, endpointId, { budget: this.budget, lingerMs: LINGER_MS });
    // If pg-boss gave this worker up for dead, it may be handed a lane that it is still running.
    const previous = this.turns.get(endpointId);
    previous?.lane.yield();
    const ended = Promise.resolve(previous?.ended).then(() => this.takeTurn(job, lane));
    this.turns.set(endpointId, { job, lane, startedAt: performance.now(), ended });
  }

  private async takeTurn(job: LaneJob, lane: Lane): Promise<void> {
    const { endpointId } = lane;
    const warn = (err: unknown): false => {
      this.ctx.log.warn({ err, endpointId }, 'A lane was cut short; the sweep will wake it again');
      return false;
    };

    const endedWell = await lane.run().then(() => true, warn);
    await this.deleteJob(job.id).catch(warn);
    if (endedWell && lane.wantsAnotherTurn) await this.ctx.queue.wakeLanes([endpointId]);

    if (this.turns.get(endpointId)?.job === job) this.turns.delete(endpointId);
    this.signal.ring();
  }

  /** A finished job tells nothing that our tables do not, so none is kept. */
  private readonly deleteJob = coalesce(async (jobIds: string[]) => {
    await this.ctx.queue.boss.deleteJob('lane', jobIds);
    return jobIds.map(() => undefined);
  });
}
