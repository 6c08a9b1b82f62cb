import type { DeliveryStatus } from '@/lib/values/vocabulary';

export const outcomes = [
  'waiting',
  'pending',
  'delivered',
  'failed',
  'summarized',
  'not_subscribed',
  'filtered',
  'other_environment',
  'over_quota',
  'backlog_full',
  'paused',
  'cancelled',
  'withdrawn',
] as const;
export type Outcome = (typeof outcomes)[number];

/** What is stored per event and endpoint. For `queued`, the delivery tells the rest. */
export type Decision = Exclude<Outcome, 'pending' | 'delivered' | 'failed'> | 'queued';

export interface DeliveryState {
  status: DeliveryStatus;
  cancelReason: 'paused' | 'deleted' | 'replaced' | 'withdrawn' | 'skipped' | null;
  /** Its events have arrived before, by an earlier attempt or in a delivery that it replaces. */
  isRepeat: boolean;
}

/** Those of an event that was meant for an endpoint, and has not arrived there. */
export const withdrawableOutcomes: readonly Outcome[] = [
  'waiting',
  'pending',
  'failed',
  'over_quota',
  'backlog_full',
  'paused',
  'cancelled',
];

/** The outcome of an event that is marked as withdrawn, given what it would be otherwise. */
export function withdrawnOutcomeOf(outcome: Outcome): Outcome {
  return withdrawableOutcomes.includes(outcome) ? 'withdrawn' : outcome;
}

/**
 * The outcome is derived, so that recording an attempt never rewrites a row per event.
 * A delivery is pruned no sooner than its events, so a queued event always has one.
 */
export function outcomeOf(decision: Decision, delivery: DeliveryState | null): Outcome {
  if (decision !== 'queued') return decision;
  if (delivery === null) throw new Error('A queued event has no delivery.');
  if (delivery.isRepeat) return 'delivered';
  return delivery.cancelReason === 'paused' ? 'paused' : delivery.status;
}
