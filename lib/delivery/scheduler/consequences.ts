// The attempts that mean more than their own record: a pause, a mail, deliveries that expire. The
// attempt and what follows from it are one transaction, so no crash can make a loss silent.
import { systemActor } from '@/lib/access';
import type { Context } from '@/lib/context';
import { notifyOwners, notifyOwnersOnceADay } from '@/lib/notifications';
import type { Queryable } from '@/lib/platform/database/database';
import { alertOfLoss, recordAndAlert } from '../alerts/trouble';
import { pauseLocked } from '../changes';
import { endpointStatus, shouldPause } from '../health';
import { expiryCutoff } from '../retry';
import { logStateChange } from '../state-log';
import {
  recordLateAttempts,
  takeBackAttempts,
  type LaneReport,
  type RecordedLane,
} from '../store/attempts';
import { expireSome } from '../store/end';
import { lockAsHolder, type LockedEndpoint } from '../store/locks';
import { hasFailedAlone } from '../store/turns';
import { markSuccessorsRepeats, readFates } from '../store/withdraw';
import type { Lane, LaneAttempt } from './lane';
import { expiredFailure } from '@/lib/destinations';

export interface Recorded {
  epoch: number;
  failingSince: Date | null;
  alerted: string[];
  isPaused: boolean;
  hasExpired: boolean;
}

/** For attempts that are committed, which may have made the endpoint failing or well again. */
export function logHealth(
  ctx: Context,
  { id: endpointId, settings }: Lane,
  { wasFailing, failingSince }: Pick<RecordedLane, 'wasFailing' | 'failingSince'>,
  attempts: LaneReport['attempts'],
): void {
  if (settings === null || wasFailing === (failingSince !== null)) return;
  logStateChange(ctx, {
    endpointId,
    organization: settings,
    origin: settings.urlOrigin,
    from: wasFailing ? 'failing' : 'active',
    to: endpointStatus(null, failingSince),
    cause: wasFailing ? null : (attempts.at(-1)?.result.cause ?? null),
  });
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
      (attempt) => isLastFailure(attempt) || attempt.revision !== lane.settings?.revision,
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
  const isOver =
    last.next.kind === 'gone' ||
    (shouldPause(lane.settings.product, failingSince, now) &&
      !(await hasFailedAlone(tx, lane.id, last.delivery, failingSince)));

  const loss = failures.findLast(({ delivery }) => !delivery.isRepeat);
  if (loss !== undefined) {
    await alertOfLoss(ctx, tx, endpoint, { ...loss.result, deliveryId: loss.deliveryId });
  }

  if (isOver && !hasRecovered && failingSince !== null) {
    await pauseLocked(ctx, tx, systemActor, endpoint, 'failures');
    const since = failingSince.toISOString();
    const mail = { kind: 'endpoint_paused', ...facts, failingSince: since } as const;
    await notifyOwners(tx, lane.organizationId, mail, now);
    return true;
  }

  if (loss !== undefined) {
    const mail = { kind: 'delivery_failed', ...facts, deliveryId: loss.deliveryId } as const;
    await notifyOwnersOnceADay(tx, lane.organizationId, mail, now);
  }
  return false;
}

async function expire(
  ctx: Context,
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
  await alertOfLoss(ctx, tx, endpoint, mail);
}

/**
 * An attempt is late if the endpoint is in another epoch, or its delivery has been withdrawn. The
 * answer to an erased event is not kept, as it may quote that event.
 */
async function sortAttempts(
  tx: Queryable,
  attempts: LaneAttempt[],
  { epoch, revision }: LockedEndpoint['lane'],
): Promise<Record<'late' | 'current', LaneAttempt[]>> {
  if (attempts.every((each) => each.revision === revision)) return { late: [], current: attempts };

  const ids = attempts.map(({ deliveryId }) => deliveryId);
  const fates = new Map((await readFates(tx, ids)).map((fate) => [fate.id, fate]));
  const late: LaneAttempt[] = [];
  const current: LaneAttempt[] = [];
  for (const attempt of attempts) {
    // Without a row, it has been pruned with its event.
    const { hasEnded = true, isErased = true } = fates.get(attempt.deliveryId) ?? {};
    if (isErased) attempt.result = { ...attempt.result, response: null };
    (hasEnded || attempt.epoch !== epoch ? late : current).push(attempt);
  }
  return { late, current };
}

/** Null if the endpoint is gone or another worker has it, in which case nothing is written. */
export function recordWithConsequences(
  ctx: Context,
  lane: Lane,
  report: LaneReport,
): Promise<Recorded | null> {
  const ended = lane.ended.slice(0, report.attempts.length);
  const toTakeBack = [...lane.toTakeBack];

  return ctx.db.$transaction(async (tx) => {
    const locked = await lockAsHolder(tx, lane);
    if (locked === null) return null;
    const now = ctx.clock.now();
    const { epoch } = locked.lane;
    let { failingSince, alerted } = locked.lane;

    const { late, current } = await sortAttempts(tx, ended, locked.lane);
    if (late.length > 0) {
      const arrived = late.filter(({ next }) => next.kind === 'delivered');
      await markSuccessorsRepeats(
        tx,
        arrived.map(({ deliveryId }) => deliveryId),
      );
      await recordLateAttempts(tx, { lane, attempts: late }, now);
    }

    if (current.length > 0) {
      const attempts = current.map((attempt) => ({ ...attempt, revision: locked.lane.revision }));
      const [health] = await recordAndAlert(ctx, tx, [{ ...report, lane, epoch, attempts }], now);
      alerted = health?.alerted ?? alerted;
      failingSince = health?.failingSince ?? null;
    }
    if (toTakeBack.length > 0) {
      await takeBackAttempts(tx, lane.id, toTakeBack, now);
      failingSince = null;
    }

    const change = { wasFailing: locked.lane.failingSince !== null, failingSince };
    if (locked.endpoint.pausedAt === null) {
      ctx.afterCommit(tx, () => logHealth(ctx, lane, change, current));
    }

    const failures = current.filter(isLastFailure);
    const isPaused = await answerFailures(ctx, tx, lane, locked, { failures, failingSince });
    const cutoff = isPaused ? null : findExpiry(lane, failingSince, now);
    if (cutoff !== null) await expire(ctx, tx, lane, locked, cutoff, now);
    return { epoch, failingSince, alerted, isPaused, hasExpired: cutoff !== null };
  });
}
