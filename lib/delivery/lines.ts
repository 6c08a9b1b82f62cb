// What "due" means. Every pending delivery stands in one of its endpoint's four lines, in the order
// of its time and then its id.

/**
 * In the order in which they are served:
 *
 * - `asked`: a person has asked for it, with Retry now, Resend or a new URL.
 * - `retry`: it has failed. Behind a backlog its schedule would never end, and nobody would be told.
 * - `new`: it has not been tried.
 * - `recovered`: Recover has queued it, and live traffic goes first.
 */
export const lines = ['asked', 'retry', 'new', 'recovered'] as const;
export type Line = (typeof lines)[number];

/** A place in a line. */
export interface Place {
  dueAt: Date;
  id: string;
}

/** The place before all deliveries of that time. */
export function placeAt(dueAt: Date): Place {
  return { dueAt, id: '00000000-0000-0000-0000-000000000000' };
}

export function earlierPlace(first: Place, second: Place | null): Place {
  if (second === null) return first;
  const difference = first.dueAt.getTime() - second.dueAt.getTime();
  return difference < 0 || (difference === 0 && first.id < second.id) ? first : second;
}

/**
 * From when, in milliseconds, a delivery may be sent. Only a retry waits for its time. The others
 * have theirs from the clock of another process, which may be ahead of the worker's.
 */
export function dueFrom(line: Line, { dueAt }: Pick<Place, 'dueAt'>): number {
  return line === 'retry' ? dueAt.getTime() : 0;
}

/** At an ordered endpoint, a delivery stands in one of these until its turn. Nothing reads them. */
type HeldLine = 'held' | 'held_recovered';

/** The line that a delivery is served from, now or once it has its turn. */
export function servedLine(line: Line | HeldLine): Line {
  if (line === 'held') return 'new';
  return line === 'held_recovered' ? 'recovered' : line;
}
