// What a lane knows of order: which groups it has in hand, and where it may be another's turn.
// None of it has to be kept, as a sweep over all groups finds whatever has been forgotten. One is
// made with each change of settings, each change of holder, and each search for missed news.
import type { Line, Place } from '../lines';
import { SHARED_GROUP } from '../store/hold';
import { LOWEST_GROUP, type TurnRequest } from '../store/turns';

/** Past this, a sweep costs less than looking at what came at each time. */
const MAX_TIMES = 1000;

type Wanted = Omit<TurnRequest, 'lane'>;

interface Follower {
  line: Line;
  place: Place;
}

export class Turns {
  /** The endpoint is ordered, and its queue is in line with that. */
  isOn = false;
  private readonly groups = new Set<string>();
  private readonly times = new Set<number>();
  private needsSweep = false;
  private sweepGoesOnFrom: string | null = null;
  /** The groups in hand, each with the delivery that a read has had to pass over for it. */
  private readonly inHand = new Map<string, Follower | null>();

  get isDue(): boolean {
    if (!this.isOn) return false;
    return this.groups.size + this.times.size > 0 || this.needsSweep || !!this.sweepGoesOnFrom;
  }

  restart(isOn: boolean): void {
    this.isOn = isOn;
    this.sweep();
  }

  sweep(): void {
    this.needsSweep = true;
  }

  queuedAt(time: Date): void {
    if (!this.isOn) return;
    if (this.times.size < MAX_TIMES) this.times.add(time.getTime());
    else this.sweep();
  }

  recorded(group: string | null): void {
    // All keys may have waited for the shared group.
    if (group === SHARED_GROUP) this.sweep();
    else if (group !== null) this.groups.add(group);
  }

  /** A sweep that is under way ends before the next begins, or the last groups might starve. */
  takeWanted(): Wanted {
    const times = [...this.times].map((time) => new Date(time));
    const sweepFrom = this.sweepGoesOnFrom ?? (this.needsSweep ? LOWEST_GROUP : null);
    const wanted = { groups: [...this.groups], times, sweepFrom };
    if (this.sweepGoesOnFrom === null) this.needsSweep = false;
    this.groups.clear();
    this.times.clear();
    return wanted;
  }

  sweptTo(group: string | null): void {
    this.sweepGoesOnFrom = group;
  }

  enter(group: string | null): void {
    if (group !== null) this.inHand.set(group, null);
  }

  /**
   * A delivery can be skipped, cancelled or replaced while an attempt at it is under way. The next
   * then has the turn in the queue, but is passed over until that attempt has been recorded.
   */
  mustWait(group: string | null, line: Line, place: Place): boolean {
    if (group === null || !this.inHand.has(group)) return false;
    this.inHand.set(group, { line, place });
    return true;
  }

  /** Returns the delivery that has to be read again. */
  leave(group: string | null): Follower | null {
    if (group === null) return null;
    const follower = this.inHand.get(group) ?? null;
    this.inHand.delete(group);
    return follower;
  }
}
