// All that a worker knows of one endpoint. A lane does nothing by itself: `needOf` says what it
// needs next, and it is told what came of that.
//
// A delivery passes through three states here, all of which are "in hand", so that no read takes
// it a second time: ready (read, with its body), under way, and ended (waiting to be recorded).
// Whatever leaves the hand without being recorded is still in the queue, and its line's head goes
// back to it. So losing a lane, or the whole worker, loses nothing.
import type { Context } from '@/lib/context';
import { earlierPlace, lines, placeAt, type Line, type Place } from '../lines';
import type { Schedule } from '../retry';
import type { EndedAttempt } from '../store/attempts';
import type { HeldLane } from '../store/locks';
import type { News } from '../store/news';
import type { LaneSettings } from '../store/read-due';
import type { Shard } from '../store/shards';
import { Pace, type Limiter, type Standing } from './limiter';
import { openSettings, type OpenSettings } from './open-settings';
import { Turns } from './turns';
import { joinWaiting, waitingFrom, type Waiting } from './waiting';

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
    if (about === 'waiting') return this.addWaiting(waitingFrom(from, count, now));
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

  addWaiting(more: Waiting): void {
    this.waiting = joinWaiting(this.waiting, more);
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
