// The attempts that mean more than their own record: a pause, a mail, deliveries that expire. The
// attempt and what follows from it are one transaction, so no crash can make a loss silent.
import { systemActor } from '@/lib/access';
import type { Context } from '@/lib/context';
import { notifyOwners, notifyOwnersOnceADay } from '@/lib/notifications';
import type { Queryable } from '@/lib/platform/database/database';
import { pauseLocked } from '../changes';
import { shouldPause } from '../health';
import { expiryCutoff } from '../retry';
import {
  recordAttempts,
  recordLateAttempts,
  takeBackAttempts,
  type LaneReport,
} from '../store/attempts';
import { expireSome } from '../store/end';
import { lockAsHolder, type LockedEndpoint } from '../store/locks';
import type { Lane, LaneAttempt } from './lane';
import { expiredFailure } from '@/lib/destinations';

export interface Recorded {
  epoch: number;
  failingSince: Date | null;
  isPaused: boolean;
}

function isLastFailure({ next }: LaneAttempt): boolean {
  return next.kind === 'failed' || next.kind === 'gone';
}

/** Only just after a failure, so that nothing expires because the worker was away. */
function findExpiry(lane: Lane, failingSince: Date | null, now: Date): Date | null {
  if (lane.settings === null || failingSince === null || lane.unrecordedFailures === 0) return null;
  const cutoff = expiryCutoff(lane.settings.product, failingSince, now);
  const heads = [lane.heads.new, lane.heads.recovered];
  return cutoff !== null && heads.some((head) => head !== null && head.dueAt <= cutoff)
    ? cutoff
    : null;
}

/** Whether the lane's ended attempts need a transaction of their own. */
export function hasConsequences(lane: Lane, now: Date): boolean {
  return (
    lane.toTakeBack.length > 0 ||
    lane.ended.some(
      (attempt) => isLastFailure(attempt) || attempt.epoch !== lane.settings?.epoch,
    ) ||
    findExpiry(lane, lane.failingSince, now) !== null
  );
}

/** Pauses the endpoint if its last failures call for that, and tells the owners either way. */
async function answerFailures(
  ctx: Context,
  tx: Queryable,
  lane: Lane,
  { endpoint }: LockedEndpoint,
  { failures, failingSince }: { failures: LaneAttempt[]; failingSince: Date | null },
): Promise<boolean> {
  const last = failures.at(-1);
  if (last === undefined || lane.settings === null) return false;
  const { cause, error, status } = last.result;
  if (cause === null || error === null) return false;

  const now = ctx.clock.now();
  const facts = { endpointId: lane.id, origin: endpoint.urlOrigin, cause, error, status };
  // A success that has come since, even while this transaction runs, has the last word.
  const hasRecovered = lane.ended
    .slice(lane.ended.indexOf(last))
    .some(({ next }) => next.kind === 'delivered');
  const isOver = last.next.kind === 'gone' || shouldPause(lane.settings.product, failingSince, now);

  if (isOver && !hasRecovered && failingSince !== null) {
    await pauseLocked(ctx, tx, systemActor, endpoint, 'failures');
    const since = failingSince.toISOString();
    const mail = { kind: 'endpoint_paused', ...facts, failingSince: since } as const;
    await notifyOwners(tx, lane.organizationId, mail, now);
    return true;
  }

  const loss = failures.findLast(({ delivery }) => !delivery.isRepeat);
  if (loss !== undefined) {
    const mail = { kind: 'delivery_failed', ...facts, deliveryId: loss.deliveryId } as const;
    await notifyOwnersOnceADay(tx, lane.organizationId, mail, now);
  }
  return false;
}

async function expire(
  tx: Queryable,
  lane: Lane,
  { endpoint }: LockedEndpoint,
  cutoff: Date,
  now: Date,
): Promise<void> {
  const [deliveryId] = await expireSome(
    tx,
    lane.id,
    { cutoff, skip: [...lane.inHand.keys()] },
    now,
  );
  if (deliveryId === undefined) return;

  const facts = { endpointId: lane.id, origin: endpoint.urlOrigin, deliveryId, status: null };
  const mail = {
    kind: 'delivery_failed',
    ...facts,
    ...expiredFailure,
  } as const;
  await notifyOwnersOnceADay(tx, lane.organizationId, mail, now);
}

/** Null if the endpoint is gone or another worker has it, in which case nothing is written. */
export function recordWithConsequences(
  ctx: Context,
  lane: Lane,
  report: LaneReport,
): Promise<Recorded | null> {
  const attempts = lane.ended.slice(0, report.attempts.length);
  const toTakeBack = [...lane.toTakeBack];

  return ctx.db.$transaction(async (tx) => {
    const locked = await lockAsHolder(tx, lane);
    if (locked === null) return null;
    const now = ctx.clock.now();
    const { epoch } = locked.lane;
    let { failingSince } = locked.lane;

    const late = attempts.filter((attempt) => attempt.epoch !== epoch);
    if (late.length > 0) await recordLateAttempts(tx, { lane, attempts: late }, now);

    const current = attempts.filter((attempt) => attempt.epoch === epoch);
    if (current.length > 0) {
      const [health] = await recordAttempts(tx, [{ ...report, epoch, attempts: current }], now);
      failingSince = health?.failingSince ?? null;
    }
    if (toTakeBack.length > 0) {
      await takeBackAttempts(tx, lane.id, toTakeBack, now);
      failingSince = null;
    }

    const failures = current.filter(isLastFailure);
    const isPaused = await answerFailures(ctx, tx, lane, locked, { failures, failingSince });
    const cutoff = isPaused ? null : findExpiry(lane, failingSince, now);
    if (cutoff !== null) await expire(tx, lane, locked, cutoff, now);
    return { epoch, failingSince, isPaused };
  });
}
