// What can be done about an outcome. That depends on the endpoint as it is now, not as it was.
import { takesType } from '@/lib/values/type-choice';
import { kindOfMode } from '@/lib/values/vocabulary';
import type { DeliveryView, OutcomeView } from './history';

export type Remedy =
  | 'retry'
  | 'resend'
  | 'resendAnew'
  | 'resendDelivered'
  | 'recover'
  | 'recoverQuota'
  | 'resumeFirst'
  | 'subscribe'
  | 'subscribeFirst'
  | 'changeFilter'
  | 'changeFilterFirst'
  | 'addEndpoint'
  | 'endpointGone';

export function remedyForDelivery(delivery: DeliveryView): Remedy | null {
  const { kind, status, endpoint, lastAttempt } = delivery;
  const hasArrived = status === 'delivered' || delivery.isRepeat;
  if (kind === 'test' || delivery.isReplaced || delivery.isWithdrawn) return null;
  if (endpoint.status === 'deleted') return hasArrived ? null : 'endpointGone';
  if (endpoint.status === 'paused') return hasArrived ? null : 'resumeFirst';
  if (delivery.isHeld) return null;
  if (status === 'pending') return lastAttempt?.cause && endpoint.mode !== 'poll' ? 'retry' : null;
  // Resend would send it in a mode that the endpoint has left, and Recover in the present one.
  if (kind !== kindOfMode(endpoint.mode) && !hasArrived) return 'recover';
  if (delivery.format !== endpoint.format) return 'resendAnew';
  return hasArrived ? 'resendDelivered' : 'resend';
}

function remedyIfSubscribed({ outcome, endpoint, delivery }: OutcomeView): Remedy | null {
  if (delivery !== null) return remedyForDelivery(delivery);
  if (outcome === 'summarized') return null;
  if (endpoint.status === 'deleted') return 'endpointGone';

  switch (outcome) {
    case 'waiting':
      return endpoint.status === 'failing' ? 'retry' : null;
    case 'not_subscribed':
      return 'subscribe';
    case 'filtered':
      return 'changeFilter';
    case 'other_environment':
      return 'addEndpoint';
    default:
      if (endpoint.status === 'paused') return 'resumeFirst';
      return outcome === 'over_quota' ? 'recoverQuota' : 'recover';
  }
}

/** Recover sends only what the endpoint takes today. */
export function remedyForOutcome(
  view: OutcomeView,
  eventType: string,
  isFilteredNow = false,
): Remedy | null {
  const remedy = remedyIfSubscribed(view);
  if (remedy !== 'recover' && remedy !== 'recoverQuota') return remedy;
  if (!takesType(view.endpoint.eventTypes, eventType)) return 'subscribeFirst';
  return isFilteredNow ? 'changeFilterFirst' : remedy;
}
