// The alerts about an endpoint. Its lane's row keeps which alerts have been raised since it was
// last well. That row is locked by whatever changes the endpoint's state, so one change is one
// alert, however many workers there are and whenever one of them dies.
import type { EndpointWithOrganization } from '@/lib/access';
import type { Context } from '@/lib/context';
import type { RawSql, Row } from '@/lib/platform/database/database';
import { jsonRows } from '@/lib/platform/database/json-rows';
import type { Lane, LaneAttempt } from '../scheduler/lane';
import { recordAttempts, type LaneReport, type RecordedLane } from '../store/attempts';
import {
  isWatching,
  raiseAlerts,
  readListeners,
  type Alert,
  type Cause,
  type Listener,
  type Subject,
} from './raise';

const NO_CAUSE: Cause = { cause: null, error: null, status: null };
const BY_HAND: Cause = { cause: 'manual', error: 'It was paused by hand.', status: null };

/** The attempts of a lane that the worker has in memory. */
export interface HeldReport extends LaneReport {
  lane: Lane;
  attempts: readonly LaneAttempt[];
}

interface Change {
  alert: Alert;
  /** What the lane's row keeps afterwards. */
  alerted: string[];
}

export function subjectOf(endpoint: EndpointWithOrganization): Subject {
  const { id: endpointId, organizationId, environment } = endpoint;
  const { productId, externalId } = endpoint.organization;
  const origin = endpoint.mode === 'poll' ? null : endpoint.urlOrigin;
  return { productId, externalId, organizationId, environment, endpointId, origin };
}

function subjectOfLane({ id: endpointId, organizationId, settings }: Lane): Subject | null {
  if (settings === null) return null;
  const { productId, externalId, environment, urlOrigin: origin } = settings;
  return { productId, externalId, organizationId, environment, endpointId, origin };
}

export function addTrouble(alerted: readonly string[], alert: Alert): Change {
  return { alert, alerted: [...alerted.filter((type) => type !== alert.type), alert.type] };
}

export function endTrouble(alerted: readonly string[], subject: Subject): Change {
  const alert: Alert = { type: 'endpoint.recovered', subject, facts: NO_CAUSE, ends: alerted };
  return { alert, alerted: [] };
}

/** A failed Retry now uses up nothing of the schedule, but is a failure all the same. */
function hasFailedTwice({ next, extra }: LaneAttempt): boolean {
  if (next.kind === 'delivered' || next.kind === 'throttled') return false;
  return next.failures + Number(extra || next.kind === 'gone') >= 2;
}

/** The alert that some attempts call for, after those in `alerted`. */
function findChange({ lane, attempts }: HeldReport, alerted: readonly string[]): Change | null {
  const lastSuccess = attempts.findLastIndex(({ next }) => next.kind === 'delivered');
  const failure = attempts.slice(lastSuccess + 1).findLast(hasFailedTwice);
  const isFailing = failure !== undefined && alerted.at(-1) !== 'endpoint.failing';
  const isRecovered = failure === undefined && lastSuccess >= 0 && alerted.length > 0;
  const subject = isFailing || isRecovered ? subjectOfLane(lane) : null;
  if (subject === null) return null;

  if (failure === undefined) return endTrouble(alerted, subject);
  const { cause, error, status } = failure.result;
  const facts = { cause, error, status, delivery_id: failure.deliveryId };
  return addTrouble(alerted, { type: 'endpoint.failing', subject, facts });
}

/** Trouble that nobody is watching counts as untold. Returns the changes that were made. */
export async function applyChanges(
  ctx: Context,
  tx: RawSql,
  listeners: readonly Listener[],
  changes: readonly Change[],
): Promise<Change[]> {
  const made = changes.filter(
    ({ alert, alerted }) =>
      alerted.length === 0 || listeners.some((one) => isWatching(one, alert.subject)),
  );
  if (made.length === 0) return made;

  const lanes = made.map(({ alert, alerted }) => ({ id: alert.subject.endpointId, alerted }));
  await tx.$executeRaw`
    UPDATE lanes SET alerted = changed.alerted
    FROM ${jsonRows(lanes, { id: 'uuid', alerted: 'text[]' })} changed
    WHERE endpoint_id = changed.id`;
  const alerts = made.map(({ alert }) => alert);
  await raiseAlerts(ctx, tx, listeners, alerts);
  return made;
}

/** Whether recording these attempts needs a transaction, to raise an alert in. */
export function mayRaiseAlert(report: HeldReport): boolean {
  return findChange(report, report.lane.alerted) !== null;
}

/** Records attempts, and raises the alerts of all their lanes in three more statements at most. */
export async function recordAndAlert(
  ctx: Context,
  tx: RawSql,
  reports: readonly HeldReport[],
  now: Date,
): Promise<RecordedLane[]> {
  const recorded = await recordAttempts(tx, reports, now);
  const alertedById = new Map(recorded.map(({ id, alerted }) => [id, alerted]));
  const changes = reports.flatMap((report) => {
    const alerted = alertedById.get(report.lane.id);
    return (alerted && findChange(report, alerted)) ?? [];
  });
  if (changes.length === 0) return recorded;

  const made = await applyChanges(ctx, tx, await readListeners(tx), changes);
  const changed = new Map(made.map(({ alert, alerted }) => [alert.subject.endpointId, alerted]));
  return recorded.map((lane) => ({ ...lane, alerted: changed.get(lane.id) ?? lane.alerted }));
}

/** Needs `lockEndpoint`. */
export async function alertOfPause(
  ctx: Context,
  tx: RawSql,
  endpoint: EndpointWithOrganization,
  reason: Row.PauseReason,
): Promise<void> {
  const listeners = await readListeners(tx);
  if (listeners.length === 0) return;

  const lanes = await tx.$queryRaw<(Cause & { alerted: string[] })[]>`
    SELECT alerted, last_cause AS cause, last_error AS error, last_status AS status
    FROM lanes WHERE endpoint_id = ${endpoint.id}::uuid`;
  const changes = lanes.map(({ alerted, ...lastFailure }) => {
    const facts = { ...(reason === 'manual' ? BY_HAND : lastFailure), reason };
    return addTrouble(alerted, { type: 'endpoint.paused', subject: subjectOf(endpoint), facts });
  });
  await applyChanges(ctx, tx, listeners, changes);
}

/** A delivery has failed for good. Needs `lockEndpoint`. */
export async function alertOfLoss(
  ctx: Context,
  tx: RawSql,
  endpoint: EndpointWithOrganization,
  { cause, error, status, deliveryId }: Cause & { deliveryId: string },
): Promise<void> {
  const facts = { cause, error, status, delivery_id: deliveryId };
  const alert: Alert = { type: 'delivery.failed', subject: subjectOf(endpoint), facts };
  await raiseAlerts(ctx, tx, await readListeners(tx), [alert]);
}
