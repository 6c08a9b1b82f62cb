import type { Product } from '@/lib/catalog';
import type { NextStep } from './retry';
import { SECOND } from '@/lib/values/time';
import type { EndpointStatus } from '@/lib/values/vocabulary';

export function endpointStatus(pausedAt: Date | null, failingSince: Date | null): EndpointStatus {
  if (pausedAt !== null) return 'paused';
  return failingSince === null ? 'active' : 'failing';
}

/** What some attempts, in the order of their ending, do to an endpoint's health. */
export interface HealthChange {
  /** A success among them ends any earlier failure. */
  succeeded: boolean;
  /** The first failure after the last success. */
  failingSince: Date | null;
}

export function healthChange(
  attempts: readonly { startedAt: Date; next: NextStep }[],
): HealthChange {
  let change: HealthChange = { succeeded: false, failingSince: null };
  for (const { startedAt, next } of attempts) {
    if (next.kind === 'delivered') change = { succeeded: true, failingSince: null };
    else if (next.kind !== 'throttled') change.failingSince ??= startedAt;
  }
  return change;
}

/** Asked when a delivery has failed its last attempt. */
export function shouldPause(product: Product, failingSince: Date | null, now: Date): boolean {
  if (product.pauseAfterSeconds === null || failingSince === null) return false;
  return now.getTime() - failingSince.getTime() >= product.pauseAfterSeconds * SECOND;
}
