import { countingWindow, type Decision, type OpenWindow } from '@/lib/delivery';
import { findMismatch, type JudgedEvent, type Subscription } from '@/lib/filters';
import { roomIn, spend, type Quota } from '@/lib/plans';
import type { EndpointMode, Environment } from '@/lib/values/vocabulary';

/** An endpoint as publishing sees it. */
export interface Route extends Subscription {
  environment: Environment;
  mode: EndpointMode;
  filterRevision: number;
  pausedAt: Date | null;
  window: OpenWindow | null;
  /** Set while a batch endpoint is failing with a retry ahead. `held` counts the events let in since. */
  backlog: { since: Date; held: number; limit: number } | null;
}

export interface Verdict {
  decision: Decision;
  since?: Date;
  plan?: string;
  cap?: number;
  filterRevision?: number;
  unmetCondition?: number;
}

interface Candidate extends JudgedEvent {
  environment: Environment;
  at: Date;
}

function judge(route: Route, event: Candidate): Verdict {
  if (route.environment !== event.environment) return { decision: 'other_environment' };
  const mismatch = findMismatch(route, event);
  if (mismatch?.decision === 'filtered')
    return { ...mismatch, filterRevision: route.filterRevision };
  if (mismatch !== null) return mismatch;
  if (route.pausedAt !== null) return { decision: 'paused', since: route.pausedAt };
  if (route.window !== null) {
    return { decision: 'summarized', since: countingWindow(route.window, event.at) };
  }
  if (route.backlog !== null && route.backlog.held >= route.backlog.limit) {
    return { decision: 'backlog_full', since: route.backlog.since, cap: route.backlog.limit };
  }
  return { decision: route.mode === 'batch' ? 'waiting' : 'queued' };
}

export function isToBeSent({ decision }: Verdict): boolean {
  return decision === 'waiting' || decision === 'queued';
}

/** Gives an event its verdict at each route, and counts it in the quota and the backlogs. */
export function admit<R extends Route>(
  event: Candidate,
  routes: readonly R[],
  quota: Quota,
  now: Date,
): [R, Verdict][] {
  const verdicts = routes.map((route): [R, Verdict] => [route, judge(route, event)]);
  const toBeSent = verdicts.filter(([, verdict]) => isToBeSent(verdict));
  const counts = event.environment === 'live' && toBeSent.length > 0;

  if (counts && quota.limit !== null && roomIn(quota) === 0) {
    quota.dropped += 1;
    quota.exhaustedAt ??= now;
    const { exhaustedAt: since, plan, limit: cap } = quota;
    const overQuota: Verdict = { decision: 'over_quota', since, plan, cap };
    return verdicts.map(([route, verdict]) => [route, isToBeSent(verdict) ? overQuota : verdict]);
  }

  if (counts) spend(quota, 1, now);
  for (const [{ backlog }] of toBeSent) {
    if (backlog !== null) backlog.held += 1;
  }
  return verdicts;
}
