// All that a worker knows of one endpoint. A lane does nothing by itself: it says what it needs
// next, and is told what came of that.
//
// A delivery passes through three states here, all of which are "in hand", so that no read takes
// it a second time: ready (read, with its body), under way, and ended (waiting to be recorded).
// Whatever leaves the hand without being recorded is still in the queue, and its line's head goes
// back to it. So losing a lane, or the whole worker, loses nothing.
import type { Context } from '@/lib/context';
import { BATCH_WAIT_MS, MAX_BATCH_EVENTS } from '@/lib/destinations';
import { dueFrom, earlierPlace, lines, placeAt, type Line, type Place } from '../lines';
import type { Schedule } from '../retry';
import type { EndedAttempt } from '../store/attempts';
import type { HeldLane } from '../store/locks';
import type { News } from '../store/news';
import type { LaneSettings } from '../store/read-due';
import type { Shard } from '../store/shards';
import { Pace, type Limiter, type Standing } from './limiter';
import { openSettings, type OpenSettings } from './open-settings';
import { Turns } from './turns';

/** Sending goes on while results are written, but a crash repeats no more than this at an endpoint. */
export const MAX_IN_HAND = 256;

export interface DeliveryInHand extends Place, Schedule {
  line: Line;
  type: string;
  eventId: string | null;
  attemptCount: number;
  isRepeat: boolean;
  orderGroup: string | null;
  bytes: number;
  /** Emptied when it goes out. */
  body: string;
  /** Whether the process has stood still since it was read, or it may have been withdrawn since. */
  isStale: () => boolean;
  /** Where a read has seen it since, as after a pause and a Resend. */
  movedTo?: { line: Line; place: Place };
}

export interface LaneAttempt extends EndedAttempt {
  delivery: DeliveryInHand;
}

/** Events that are in no batch yet. */
export interface Waiting {
  /** None was received before this. */
  from: Date;
  count: number;
  /** When a batch is made of them even if it is not full. */
  lateAt: number;
}

/** `read` without a line is for the settings alone. A number is the time at which to ask again. */
export type Need = { kind: 'read'; line: Line | null } | { kind: 'batch' | 'sort' } | number | null;

export class Lane implements HeldLane {
  settings: OpenSettings | null = null;
  isOutdated = true;
  /** No longer served. It only finishes what is under way. */
  isClosed = false;
  /** A statement about its queue is running, and no other may. */
  isBusy = false;

  /** No delivery that is still to be read stands before its line's head. Null: there is none. */
  readonly heads: Record<Line, Place | null> = {
    asked: null,
    retry: null,
    new: null,
    recovered: null,
  };
  waiting: Waiting | null = null;
  /** It is failing with a retry ahead, so no batch is made until an attempt has been recorded. */
  isHeld = false;

  readonly inHand = new Map<string, DeliveryInHand>();
  readonly ready: DeliveryInHand[] = [];
  requests = 0;
  /** One of its requests waits for a connection. Having only one makes endpoints take turns. */
  isStarting = false;
  readonly ended: LaneAttempt[] = [];
  /** Recorded failures that have turned out to be ours. */
  readonly toTakeBack: LaneAttempt[] = [];
  /** What a failure means, such as a pause, is known once it is recorded. Nothing starts till then. */
  unrecordedFailures = 0;
  recorded = 0;
  private readonly toRelease: DeliveryInHand[] = [];

  readonly turns = new Turns();
  readonly pace = new Pace();
  /** A person has asked for an attempt, which also ends the wait that its first settings bring. */
  private wasAsked = false;
  standing: Standing = 'untried';
  /** Its last attempt succeeded. */
  isHealthy = false;
  succeededAt = -Infinity;
  failingSince: Date | null = null;
  /** The alerts that were raised since it was last well. */
  alerted: readonly string[] = [];
  /** The size of the last body seen, by which room is reserved for the next. */
  bodyBytes = 1024;
  /** After a fault of ours that concerns this lane alone, it rests until then. */
  faultEndsAt = 0;
  usedAt = performance.now();

  constructor(
    readonly id: string,
    readonly organizationId: number,
    readonly shard: Shard,
    private readonly limiter: Limiter,
  ) {}

  get isAtRest(): boolean {
    return !this.isBusy && this.inHand.size + this.requests + this.toTakeBack.length === 0;
  }

  get hasWork(): boolean {
    return this.waiting !== null || lines.some((line) => this.heads[line] !== null);
  }

  hear({ about, from, count }: News, now: number): void {
    if (about === 'settings') return this.revise();
    if (about === 'waiting') return this.addWaitingFrom(from, count, now);
    // Not while its settings are being read, as those may end poll mode.
    if (this.settings?.endpoint === null && !this.isOutdated && !this.isBusy) return;
    // A person who asks for an attempt knows better than the receiver's last Retry-After.
    if (about === 'asked') {
      this.pace.endWait();
      this.wasAsked = true;
    }
    this.turns.queuedAt(from);
    this.rewind(about, placeAt(from));
  }

  rewind(line: Line, place: Place): void {
    this.heads[line] = earlierPlace(place, this.heads[line]);
  }

  addWaitingFrom(from: Date, count: number, now: number): void {
    // The publisher's clock may be ahead of ours.
    this.addWaiting({ from, count, lateAt: Math.min(from.getTime(), now) + BATCH_WAIT_MS });
  }

  addWaiting({ from, count, lateAt }: Waiting): void {
    const known = this.waiting ?? { from, count: 0, lateAt };
    this.waiting = {
      from: from < known.from ? from : known.from,
      count: known.count + count,
      lateAt: Math.min(lateAt, known.lateAt),
    };
  }

  /** Nothing more goes out until the settings have been read again. */
  revise(): void {
    this.isOutdated = true;
    this.isHeld = false;
    this.turns.sweep();
    this.putBackReady();
  }

  adopt(ctx: Context, fresh: LaneSettings): void {
    const settings = openSettings(ctx, fresh);
    const { epoch, ratePerMinute: rate } = settings;
    const isNewEpoch = epoch !== this.settings?.epoch;
    if (isNewEpoch || rate !== this.pace.ratePerMinute) {
      this.pace.restart(rate, fresh.notBefore === null ? 0 : Date.parse(fresh.notBefore));
    }
    if (this.settings === null && this.wasAsked) this.pace.endWait();
    if (isNewEpoch) {
      this.alerted = fresh.alerted;
      this.failingSince = fresh.failingSince === null ? null : new Date(fresh.failingSince);
      this.isHealthy = fresh.lastStatus !== null && this.failingSince === null;
      if (fresh.lastStatus !== null) this.standing = 'answers';
      else this.standing = this.failingSince === null ? 'untried' : 'silent';
    }

    this.putBackReady();
    this.isHeld = false;
    this.settings = settings;
    this.turns.restart(settings.takesTurns && !settings.needsSorting);
  }

  /** How many more deliveries it could use. */
  get room(): number {
    if (this.unrecordedFailures > 0 || this.settings?.needsSorting) return 0;
    const { window, isFlowing, burst } = this.pace;
    const ready = this.ready.length;
    // Reading ahead keeps the connections busy, and waiting till it runs low makes the reads large.
    if (ready > (isFlowing ? window / 2 : 0)) return 0;
    const wanted = isFlowing ? 2 * window - ready : Math.min(window - this.requests, burst);
    return Math.min(wanted, MAX_IN_HAND - this.inHand.size);
  }

  canStart(now: number): boolean {
    return (
      this.ready.length > 0 &&
      !this.isStarting &&
      this.requests < this.pace.window &&
      this.pace.notBefore <= now
    );
  }

  private get batchDueAt(): number {
    if (this.waiting === null || this.isHeld) return Infinity;
    return this.waiting.count >= MAX_BATCH_EVENTS ? 0 : this.waiting.lateAt;
  }

  need(now: number): Need {
    if (this.settings?.needsSorting && !this.isOutdated) {
      if (this.faultEndsAt > now) return this.faultEndsAt;
      return this.inHand.size === 0 ? { kind: 'sort' } : null;
    }

    let dueAt = this.ready.length > 0 ? 0 : this.batchDueAt;
    let dueLine: Line | null = null;
    for (const line of lines) {
      const head = this.heads[line];
      if (head === null) continue;
      dueAt = Math.min(dueAt, dueFrom(line, head));
      if (dueFrom(line, head) <= now) dueLine ??= line;
    }

    if (dueAt === Infinity) return null;
    if (dueAt > now) return dueAt;
    if (this.faultEndsAt > now) return this.faultEndsAt;

    const mustWait = this.pace.notBefore > now;
    const isBatchNext = this.batchDueAt <= now && (dueLine === null || dueLine === 'recovered');
    const line = mustWait || isBatchNext || this.room <= 0 ? null : dueLine;
    // New settings may end the wait, so they are read first.
    if (line !== null || this.isOutdated) return { kind: 'read', line };
    if (mustWait) return this.pace.notBefore;
    // Without room, it is asked again when a request starts or ends.
    return isBatchNext && this.room > 0 ? { kind: 'batch' } : null;
  }

  hold(delivery: DeliveryInHand): void {
    this.inHand.set(delivery.id, delivery);
    this.turns.enter(delivery.orderGroup);
    this.ready.push(delivery);
    this.limiter.add(this, 1, delivery.bytes);
  }

  putBackReady(): void {
    for (const delivery of this.ready.splice(0)) {
      this.limiter.add(this, -1, -delivery.bytes);
      this.putBack(delivery);
    }
  }

  /** It is still in the queue, where it was. */
  putBack(delivery: DeliveryInHand): void {
    this.rewind(delivery.line, delivery);
    this.letGo(delivery);
  }

  private letGo({ id, movedTo, orderGroup }: DeliveryInHand): void {
    this.inHand.delete(id);
    for (const unread of [movedTo, this.turns.leave(orderGroup)]) {
      if (unread) this.rewind(unread.line, unread.place);
    }
  }

  /** The first `count` of the ended attempts are done with, written under `epoch` or not at all. */
  settle(count: number, epoch: number | null): void {
    for (const { delivery, next, epoch: began } of this.ended.splice(0, count)) {
      if (next.kind !== 'delivered') this.unrecordedFailures -= 1;
      const isApplied = began === epoch || (epoch !== null && next.kind === 'delivered');
      if (!isApplied) delivery.movedTo ??= { line: delivery.line, place: delivery };
      else if (next.dueAt !== null) this.rewind('retry', placeAt(next.dueAt));
      this.turns.recorded(delivery.orderGroup);
      this.toRelease.push(delivery);
    }
    this.recorded += count;
    this.isHeld = false;
    if (!this.isBusy) this.release();
  }

  /** A read that is running may have seen them before they were recorded, so it must end first. */
  release(): void {
    for (const delivery of this.toRelease.splice(0)) this.letGo(delivery);
  }
}
