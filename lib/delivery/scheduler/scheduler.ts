// Sends all that is due in the shards that it has been given. The worker, the tests and the demo
// all send through it.
//
// It keeps a lane for each endpoint that has work or had some lately, and never polls the queue:
// news says where work has come, and each lane knows when its next retry is due. `consider` is the
// one place that decides what a lane does next. The reader, batcher, releaser and recorder each
// serve many lanes with one statement, and the dispatcher makes the attempts.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from '@/lib/context';
import { MINUTE, SECOND } from '@/lib/values/time';
import type { News } from '../store/news';
import { findWork } from '../store/read-due';
import { raiseFences, shardOf, type Shard } from '../store/shards';
import { Batcher } from './batcher';
import { Dispatcher } from './dispatcher';
import { Lane } from './lane';
import { Limiter } from './limiter';
import { needOf } from './need';
import { hasOldProduct, Reader } from './reader';
import { Recorder } from './recorder';
import { Releaser } from './releaser';
import { Worklist } from './worklist';

const AFTER_FAILURE_MS = 500;
const AFTER_LANE_FAILURE_MS = 5 * SECOND;
/** How long an idle endpoint's settings and pace are remembered. */
const REMEMBER_MS = 10 * MINUTE;
/** Waking looks at every sleeping lane, so it is not done more often than this. */
const MIN_WAKE_MS = 10;
/** The clock can be set while a timer runs. */
const MAX_WAKE_MS = SECOND;

/** What the scheduler's parts may ask of it. */
export interface Surroundings {
  ctx: Context;
  limiter: Limiter;
  consider(lane: Lane): void;
  considerLater(lane: Lane, afterMs: number): void;
  hear(news: readonly News[]): void;
  /** Slow work on a lane's queue, during which it is not read. */
  chore(lane: Lane, run: () => Promise<void>): void;
  forget(lane: Lane): void;
  lose(shard: Shard): void;
  /** A shared statement has failed. Resolves when it is time to try again. */
  failed(error: unknown): Promise<undefined>;
  laneFailed(lane: Lane, error: unknown): void;
  isClosed(): boolean;
}

export interface SchedulerOptions {
  /** Whether results may wait a moment for others, to be written together. */
  gathers: boolean;
  /** Hears of every fault of ours. The work that met it stays due, and is tried again. */
  onFault(error: unknown, endpointId?: string): void;
}

export class Scheduler {
  private readonly shards = new Map<number, Shard>();
  private readonly lanes = new Map<string, Lane>();
  /** Lanes that are no longer served, until they have finished what they have in hand. */
  private readonly closing = new Set<Lane>();
  private readonly sleeping = new Map<Lane, number>();
  private alarm: { at: number; timer: NodeJS.Timeout } | null = null;
  private isClosed = false;

  private readonly limiter = new Limiter();
  private readonly later = new Worklist<Lane>(Infinity, async (lanes) => {
    for (const lane of lanes) this.consider(lane);
  });
  private readonly chores = new Worklist<() => Promise<void>>(1, async ([run]) => run?.());
  private readonly reader: Reader;
  private readonly batcher: Batcher;
  private readonly releaser: Releaser;
  private readonly dispatcher: Dispatcher;

  constructor(
    private readonly ctx: Context,
    private readonly options: SchedulerOptions,
  ) {
    const around: Surroundings = {
      ctx,
      limiter: this.limiter,
      consider: (lane) => this.consider(lane),
      considerLater: (lane, afterMs) => this.later.add(lane, afterMs),
      hear: (news) => this.hear(news),
      chore: (lane, run) => this.chore(lane, run),
      forget: (lane) => this.closeLane(lane),
      lose: (shard) => this.lose(shard),
      failed: (error) => this.failed(error),
      laneFailed: (lane, error) => this.laneFailed(lane, error),
      isClosed: () => this.isClosed,
    };
    this.reader = new Reader(around);
    this.batcher = new Batcher(around);
    this.releaser = new Releaser(around);
    const recorder = new Recorder(around, options.gathers, () => this.reader.askAgain());
    this.dispatcher = new Dispatcher(around, recorder);
  }

  get heldShards(): Shard[] {
    return [...this.shards.values()];
  }

  get attemptCount(): number {
    return this.dispatcher.count;
  }

  get networkDownSince(): Date | null {
    const { proxyFault, downSince } = this.dispatcher.network;
    return proxyFault?.since ?? downSince;
  }

  /** Set if the proxy is why the network counts as down. */
  get proxyFault(): string | undefined {
    return this.dispatcher.network.proxyFault?.reason;
  }

  /** Nothing is under way, and nothing will be until news comes or time passes. */
  get isIdle(): boolean {
    const lists = [
      this.reader.list,
      this.batcher.list,
      this.releaser.list,
      this.later,
      this.chores,
    ];
    const lanes = [...this.lanes.values(), ...this.closing];
    return lists.every((list) => list.isIdle) && lanes.every(({ isAtRest }) => isAtRest);
  }

  /** Takes shards from whoever held them, and starts on their work. */
  async take(numbers: readonly number[]): Promise<void> {
    const taken = await raiseFences(this.ctx.prepared, numbers);
    for (const shard of taken) {
      const before = this.shards.get(shard.number);
      if (before !== undefined) this.lose(before);
      this.shards.set(shard.number, shard);
    }
    try {
      this.hear(await findWork(this.ctx.prepared, numbers));
    } catch (error) {
      for (const shard of taken) this.lose(shard);
      throw error;
    }
  }

  /** Starts nothing more for a shard. What is under way is still recorded, if its fence stands. */
  lose(shard: Shard): void {
    if (this.shards.get(shard.number) !== shard) return;
    this.shards.delete(shard.number);
    for (const lane of this.lanes.values()) {
      if (lane.shard === shard) this.closeLane(lane);
    }
    this.reader.askAgain();
  }

  /** Whether a shard that was given up still has attempts that are not recorded. */
  isFinishing(shardNumber: number): boolean {
    return [...this.closing].some((lane) => lane.shard.number === shardNumber && !lane.isAtRest);
  }

  /** Gives up results that the database has not taken. Their deliveries will be sent again. */
  close(): void {
    for (const shard of this.heldShards) this.lose(shard);
    this.isClosed = true;
    clearTimeout(this.alarm?.timer);
  }

  hear(news: readonly News[]): void {
    const now = this.ctx.clock.now().getTime();
    for (const item of news) {
      const shard = this.shards.get(shardOf(item.organizationId));
      const known = this.lanes.get(item.endpointId);
      if (shard === undefined || (known === undefined && item.about === 'settings')) continue;

      const lane = known ?? new Lane(item.endpointId, item.organizationId, shard, this.limiter);
      this.lanes.set(lane.id, lane);
      lane.usedAt = performance.now();
      lane.hear(item, now);
      this.consider(lane);
    }
  }

  /** Finds what news would have told, for when some may have been missed. */
  async catchUp(): Promise<void> {
    const numbers = [...this.shards.keys()];
    for (const lane of this.lanes.values()) {
      lane.revise();
      const isOld = performance.now() - lane.usedAt > REMEMBER_MS;
      if (isOld && lane.isAtRest && !lane.hasWork) this.closeLane(lane);
      else this.consider(lane);
    }
    if (numbers.length > 0) this.hear(await findWork(this.ctx.prepared, numbers));
  }

  private consider(lane: Lane): void {
    if (lane.isClosed) {
      if (lane.isAtRest) this.closing.delete(lane);
      return;
    }

    const now = this.ctx.clock.now().getTime();
    if (lane.ready.length > 0 && hasOldProduct(this.ctx, lane)) lane.revise();
    if (lane.settings !== null && lane.canStart(now))
      void this.dispatcher.send(lane, lane.settings);
    if (lane.turns.isDue) this.releaser.list.add(lane);
    if (lane.isBusy) return;

    const need = needOf(lane, now);
    if (typeof need === 'number') this.sleepUntil(lane, need, now);
    else if (need?.kind === 'read') this.reader.list.add(lane);
    else if (need?.kind === 'batch') this.batcher.list.add(lane);
    else if (need?.kind === 'sort') this.releaser.sort(lane);
    // A rate limit can also hold back what has been read already.
    if (lane.ready.length > 0 && lane.pace.notBefore > now) {
      this.sleepUntil(lane, lane.pace.notBefore, now);
    }
  }

  private sleepUntil(lane: Lane, time: number, now: number): void {
    this.sleeping.set(lane, time);
    this.setAlarm(time, now);
  }

  private setAlarm(time: number, now: number): void {
    const waitMs = Math.min(Math.max(time - now, MIN_WAKE_MS), MAX_WAKE_MS);
    const at = performance.now() + waitMs;
    if (this.alarm !== null && this.alarm.at <= at) return;
    clearTimeout(this.alarm?.timer);
    this.alarm = { at, timer: setTimeout(() => this.wake(), waitMs) };
  }

  private wake(): void {
    this.alarm = null;
    const now = this.ctx.clock.now().getTime();
    const due: Lane[] = [];
    let next = Infinity;
    for (const [lane, time] of this.sleeping) {
      if (time <= now) due.push(lane);
      else next = Math.min(next, time);
    }
    for (const lane of due) {
      this.sleeping.delete(lane);
      this.consider(lane);
    }
    if (next < Infinity) this.setAlarm(next, now);
  }

  private chore(lane: Lane, run: () => Promise<void>): void {
    lane.isBusy = true;
    this.chores.add(async () => {
      await run().catch((error: unknown) => this.laneFailed(lane, error));
      lane.isBusy = false;
      lane.release();
      this.consider(lane);
    });
  }

  private closeLane(lane: Lane): void {
    lane.isClosed = true;
    lane.putBackReady();
    if (this.lanes.get(lane.id) === lane) this.lanes.delete(lane.id);
    this.sleeping.delete(lane);
    if (!lane.isAtRest) this.closing.add(lane);
  }

  private async failed(error: unknown): Promise<undefined> {
    this.options.onFault(error);
    await sleep(AFTER_FAILURE_MS);
  }

  private laneFailed(lane: Lane, error: unknown): void {
    this.options.onFault(error, lane.id);
    lane.putBackReady();
    lane.faultEndsAt = this.ctx.clock.now().getTime() + AFTER_LANE_FAILURE_MS;
  }
}
