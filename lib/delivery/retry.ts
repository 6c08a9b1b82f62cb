import type { AttemptResult } from '@/lib/destinations/attempt';
import { destinationOf } from '@/lib/destinations/destination';
import type { Product } from '@/lib/catalog/product';
import { addMs, latest, SECOND } from '@/lib/values/time';
import type { EndpointFormat } from '@/lib/values/vocabulary';

const MAX_RETRY_AFTER_SECONDS = 3600;
/** For a chat service's 429 that names no wait. */
const DEFAULT_THROTTLE_SECONDS = 30;

export interface Schedule {
  failures: number;
  /** Set when the attempt was an extra one. */
  scheduledAt: Date | null;
}

/** Where an attempt leaves its delivery. `throttled` is pending, and no fault of the endpoint. */
export type NextStep =
  | { kind: 'delivered' | 'failed'; failures: number; dueAt: null }
  | { kind: 'retry' | 'throttled'; failures: number; dueAt: Date };

export function nextStep(
  product: Product,
  format: EndpointFormat,
  { failures, scheduledAt }: Schedule,
  result: AttemptResult,
  endedAt: Date,
): NextStep {
  if (result.cause === null) return { kind: 'delivered', failures, dueAt: null };

  const after = (seconds: number): Date => addMs(endedAt, Math.ceil(seconds * SECOND));
  const askedFor = (fallback: number): number =>
    Math.min(result.retryAfterSeconds ?? fallback, MAX_RETRY_AFTER_SECONDS);

  if (destinationOf(format).judge(result) === 'throttled') {
    const wait = Math.max(1, askedFor(DEFAULT_THROTTLE_SECONDS));
    return { kind: 'throttled', failures, dueAt: after(wait) };
  }
  if (scheduledAt !== null) {
    return { kind: 'retry', failures, dueAt: latest(scheduledAt, after(askedFor(0))) };
  }

  const delay = product.retryDelaysSeconds[failures];
  if (delay === undefined) return { kind: 'failed', failures: failures + 1, dueAt: null };
  return { kind: 'retry', failures: failures + 1, dueAt: after(Math.max(delay, askedFor(0))) };
}
