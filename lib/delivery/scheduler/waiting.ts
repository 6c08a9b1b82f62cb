// What a lane knows of its events that are in no batch yet, and when a batch is made of them.
import { BATCH_WAIT_MS, MAX_BATCH_EVENTS } from '@/lib/destinations';

export interface Waiting {
  /** None was received before this. */
  from: Date;
  count: number;
  /** When a batch is made of them even if it is not full. */
  lateAt: number;
}

export function waitingFrom(from: Date, count: number, now: number): Waiting {
  // The publisher's clock may be ahead of ours.
  return { from, count, lateAt: Math.min(from.getTime(), now) + BATCH_WAIT_MS };
}

export function joinWaiting(known: Waiting | null, more: Waiting): Waiting {
  return {
    from: known === null || more.from < known.from ? more.from : known.from,
    count: (known?.count ?? 0) + more.count,
    lateAt: Math.min(more.lateAt, known?.lateAt ?? Infinity),
  };
}

export function batchDueAt({ count, lateAt }: Waiting): number {
  return count >= MAX_BATCH_EVENTS ? 0 : lateAt;
}
