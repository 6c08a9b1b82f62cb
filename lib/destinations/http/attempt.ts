import type { RequestOptions } from 'node:http';
import type { AttemptResult } from '../attempt';
import type { Answer } from './answer';
import { excerptOf } from './excerpt';
import { exchange } from './exchange';
import {
  connectionFailure,
  isOwnFault,
  statusFailure,
  timeoutFailure,
  type Failure,
} from './failures';
import type { Pool } from './pools';
import { retryAfterSeconds } from './retry-after';
import type { Post } from './sender';

/** All that the attempts at one endpoint have in common. */
export interface Route {
  options: RequestOptions;
  /** Names and values in turn. Node sends such a list as it is, which is its quickest way. */
  headers: readonly string[];
  pool: Pool;
  /** What to mask in answers. */
  secrets: readonly string[];
  timeoutMs: number;
  closed: AbortSignal;
}

export function unanswered(failure: Failure, durationMs: number): AttemptResult {
  return { ...failure, status: null, durationMs, response: null, retryAfterSeconds: null };
}

function answered(answer: Answer, secrets: readonly string[], startedAt: number): AttemptResult {
  const failure = statusFailure(answer.status);
  return {
    cause: failure?.cause ?? null,
    error: failure?.error ?? null,
    status: answer.status,
    durationMs: Math.round(answer.at - startedAt),
    response: answer.body.length === 0 ? null : excerptOf(answer, secrets),
    retryAfterSeconds: retryAfterSeconds(answer),
  };
}

export async function attempt(
  route: Route,
  start: () => Post | null,
): Promise<AttemptResult | null> {
  const { options, pool, timeoutMs, closed } = route;
  const post = start();
  if (post === null) return null;
  const { body } = post;
  const startedAt = performance.now();
  const headers = [...route.headers, 'Content-Length', String(body.length), ...post.headers.flat()];

  closed.throwIfAborted();
  let ending = await exchange({ headers, agent: pool.reusing, ...options }, body, timeoutMs);
  if (ending.kind === 'error' && ending.isStale && !closed.aborted) {
    const remainingMs = Math.max(1, startedAt + timeoutMs - performance.now());
    ending = await exchange({ headers, agent: pool.fresh, ...options }, body, remainingMs);
  }
  if (ending.kind === 'answer') return answered(ending.answer, route.secrets, startedAt);

  closed.throwIfAborted();
  const durationMs = Math.round(performance.now() - startedAt);
  if (ending.kind === 'timeout')
    return unanswered(timeoutFailure(ending.stage, timeoutMs), durationMs);
  if (isOwnFault(ending.error)) throw ending.error;
  return unanswered(connectionFailure(ending.error), durationMs);
}
