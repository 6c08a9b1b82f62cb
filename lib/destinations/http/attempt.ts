// One POST, from its wait for a connection to its result.
import type { Dispatcher } from 'undici';
import type { AttemptResult } from '../attempt';
import type { Answer } from './answer';
import type { Connection, Ending } from './connection';
import {
  connectionFailure,
  isOwnFault,
  statusFailure,
  timeoutFailure,
  type Failure,
} from './failures';
import type { Origin, Waiter } from './origin';
import type { Post } from './sender';

/** All that the attempts at one endpoint have in common. */
export interface AttemptSettings {
  readonly path: string;
  /** Names and values in turn. */
  readonly headers: readonly string[];
  /** What to mask in answers. */
  readonly secrets: readonly string[];
  readonly timeoutMs: number;
  readonly closed: AbortSignal;
}

export function unanswered(failure: Failure, durationMs: number): AttemptResult {
  return { ...failure, status: null, durationMs, response: null, retryAfterSeconds: null };
}

export class Attempt implements Waiter {
  private request: Dispatcher.DispatchOptions = { method: 'POST', path: '' };
  private startedAt = 0;
  private post: Post | null = null;

  constructor(
    private readonly settings: AttemptSettings,
    private readonly start: () => Post | null,
    private readonly resolve: (result: AttemptResult | null) => void,
    readonly fail: (error: unknown) => void,
  ) {}

  begin(): boolean {
    try {
      const post = this.start();
      this.settings.closed.throwIfAborted();
      if (post === null) {
        this.resolve(null);
        return false;
      }
      const headers = this.settings.headers.slice();
      for (const [name, value] of post.headers) headers.push(name, value);
      this.request = { method: 'POST', path: this.settings.path, headers, body: post.body };
      this.post = post;
      this.startedAt = performance.now();
      return true;
    } catch (error) {
      this.fail(error);
      return false;
    }
  }

  run(connection: Connection, origin: Origin, timeoutMs = this.settings.timeoutMs): void {
    const limits = { timeoutMs, needsBody: this.post?.readBody !== undefined };
    connection.send(this.request, limits, (ending) => this.end(ending, origin));
  }

  private end(ending: Ending, origin: Origin): void {
    if (ending.kind === 'answer') return this.resolve(this.answered(ending.answer, ending.status));

    const { closed, timeoutMs } = this.settings;
    const durationMs = Math.round(performance.now() - this.startedAt);
    if (closed.aborted) {
      this.fail(closed.reason);
    } else if (ending.kind === 'timeout') {
      this.resolve(unanswered(timeoutFailure(ending.stage, timeoutMs), durationMs));
    } else if (isOwnFault(ending.error)) {
      this.fail(ending.error);
    } else if (ending.isStale) {
      this.run(origin.open(), origin, Math.max(1, timeoutMs - durationMs));
    } else {
      this.resolve(unanswered(connectionFailure(ending.error), durationMs));
    }
  }

  private answered(answer: Answer, status: number): AttemptResult {
    const failure = statusFailure(status);
    const { settings, post } = this;
    post?.readBody?.(answer.text());
    const masked = post?.secrets ? { secrets: [...settings.secrets, ...post.secrets] } : settings;
    return {
      cause: failure?.cause ?? null,
      error: failure?.error ?? null,
      status,
      durationMs: Math.round((answer.at ?? this.startedAt) - this.startedAt),
      response: answer.excerpt(masked),
      retryAfterSeconds: answer.retryAfterSeconds(),
    };
  }
}
