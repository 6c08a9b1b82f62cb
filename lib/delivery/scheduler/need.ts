// What a lane needs next, from what it knows: a read, a batch, a sorting of its queue, or to wait.
import { dueFrom, lines, type Line } from '../lines';
import type { Lane } from './lane';
import { batchDueAt } from './waiting';

/** `read` without a line is for the settings alone. A number is the time at which to ask again. */
type Need = { kind: 'read'; line: Line | null } | { kind: 'batch' | 'sort' } | number | null;

export function needOf(lane: Lane, now: number): Need {
  if (lane.settings?.needsSorting && !lane.isOutdated) {
    if (lane.faultEndsAt > now) return lane.faultEndsAt;
    return lane.inHand.size === 0 ? { kind: 'sort' } : null;
  }

  const batchAt = lane.waiting === null || lane.isHeld ? Infinity : batchDueAt(lane.waiting);
  let dueAt = lane.ready.length > 0 ? 0 : batchAt;
  let dueLine: Line | null = null;
  for (const line of lines) {
    const head = lane.heads[line];
    if (head === null) continue;
    dueAt = Math.min(dueAt, dueFrom(line, head));
    if (dueFrom(line, head) <= now) dueLine ??= line;
  }

  if (dueAt === Infinity) return null;
  if (dueAt > now) return dueAt;
  if (lane.faultEndsAt > now) return lane.faultEndsAt;

  const mustWait = lane.pace.notBefore > now;
  const isBatchNext = batchAt <= now && (dueLine === null || dueLine === 'recovered');
  const line = mustWait || isBatchNext || lane.room <= 0 ? null : dueLine;
  // New settings may end the wait, so they are read first.
  if (line !== null || lane.isOutdated) return { kind: 'read', line };
  if (mustWait) return lane.pace.notBefore;
  // Without room, it is asked again when a request starts or ends.
  return isBatchNext && lane.room > 0 ? { kind: 'batch' } : null;
}
