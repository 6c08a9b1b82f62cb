// What can be done about an outcome. That depends on the endpoint as it is now, not as it was.
import type { DeliveryView, OutcomeView } from './history';

export type Remedy =
  | 'retry'
  | 'resend'
  | 'resendDelivered'
  | 'recover'
  | 'recoverQuota'
  | 'resumeFirst'
  | 'subscribe'
  | 'addEndpoint'
  | 'endpointGone';

export function remedyForDelivery(delivery: DeliveryView): Remedy | null {
  const { kind, status, endpoint, lastAttempt } = delivery;
  if (kind === 'test') return null;
  if (endpoint.status === 'deleted') return status === 'delivered' ? null : 'endpointGone';
  if (endpoint.status === 'paused') return status === 'delivered' ? null : 'resumeFirst';
  if (status === 'pending') return lastAttempt?.cause ? 'retry' : null;
  return status === 'delivered' ? 'resendDelivered' : 'resend';
}

export function remedyForOutcome({ outcome, endpoint, delivery }: OutcomeView): Remedy | null {
  if (delivery !== null) return remedyForDelivery(delivery);
  if (outcome === 'summarized') return null;
  if (endpoint.status === 'deleted') return 'endpointGone';

  switch (outcome) {
    case 'waiting':
      return endpoint.status === 'failing' ? 'retry' : null;
    case 'not_subscribed':
      return 'subscribe';
    case 'other_environment':
      return 'addEndpoint';
    default:
      if (endpoint.status === 'paused') return 'resumeFirst';
      return outcome === 'over_quota' ? 'recoverQuota' : 'recover';
  }
}
