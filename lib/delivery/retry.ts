// The rules of the retry schedule: where an attempt leaves its delivery, and its endpoint.
import type { Product } from '@/lib/catalog';
import { destinationOf, type AttemptResult } from '@/lib/destinations';
import { addMs, latest, MINUTE, SECOND } from '@/lib/values/time';
import type { EndpointFormat } from '@/lib/values/vocabulary';

const MAX_RETRY_AFTER_SECONDS = 3600;
/** For a chat service's 429 that names no wait. */
const DEFAULT_THROTTLE_SECONDS = 30;

export interface Schedule {
  format: EndpointFormat;
  failures: number;
  /** Set when the attempt was an extra one. */
  scheduledAt: Date | null;
}

/**
 * `throttled` is pending, uses up no attempt, and is no fault of the endpoint. `gone` has failed at
 * an endpoint that will never take anything again.
 */
export type NextStep = { failures: number; endpointWaitsUntil: Date | null } & (
  | { kind: 'delivered' | 'failed' | 'gone'; dueAt: null }
  | { kind: 'retry' | 'throttled'; dueAt: Date }
);

/**
 * A receiver that takes some deliveries and asks the rest to wait is working, only slower than we
 * are. One that does nothing but ask is failing, or it could keep a queue for ever.
 */
function isOnlyBusy(result: AttemptResult, waitMs: number, sinceSuccessMs: number): boolean {
  return result.status === 429 && waitMs > 0 && sinceSuccessMs <= 2 * waitMs + MINUTE;
}

export function nextStep(
  product: Product,
  { format, failures, scheduledAt }: Schedule,
  result: AttemptResult,
  { endedAt, sinceSuccessMs }: { endedAt: Date; sinceSuccessMs: number },
): NextStep {
  const judgement = destinationOf(format).judge(result);
  if (judgement === 'delivered' || judgement === 'gone') {
    return { kind: judgement, failures, dueAt: null, endpointWaitsUntil: null };
  }

  const fallback = judgement === 'throttled' ? DEFAULT_THROTTLE_SECONDS : 0;
  const seconds = Math.min(result.retryAfterSeconds ?? fallback, MAX_RETRY_AFTER_SECONDS);
  const waitMs = Math.ceil(seconds * SECOND);
  if (judgement === 'throttled' || isOnlyBusy(result, waitMs, sinceSuccessMs)) {
    const dueAt = addMs(endedAt, Math.max(SECOND, waitMs));
    return { kind: 'throttled', failures, dueAt, endpointWaitsUntil: dueAt };
  }

  const endpointWaitsUntil = waitMs > 0 ? addMs(endedAt, waitMs) : null;
  if (scheduledAt !== null) {
    const dueAt = latest(scheduledAt, addMs(endedAt, waitMs));
    return { kind: 'retry', failures, dueAt, endpointWaitsUntil };
  }
  const delay = product.retryDelaysSeconds[failures];
  if (delay === undefined) {
    return { kind: 'failed', failures: failures + 1, dueAt: null, endpointWaitsUntil };
  }
  const dueAt = addMs(endedAt, Math.max(Math.ceil(delay * SECOND), waitMs));
  return { kind: 'retry', failures: failures + 1, dueAt, endpointWaitsUntil };
}

/**
 * At an endpoint that is still failing, what was queued before this time would have used up its
 * whole schedule by now, had it had its turns. Null if the failure itself is not that old.
 */
export function expiryCutoff(product: Product, failingSince: Date, now: Date): Date | null {
  const { retryDelaysSeconds: delays, timeoutSeconds } = product;
  const seconds = delays.reduce((sum, delay) => sum + delay + timeoutSeconds, timeoutSeconds);
  const cutoff = addMs(now, -seconds * SECOND);
  return failingSince <= cutoff ? cutoff : null;
}
