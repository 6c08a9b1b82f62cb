import type { Entry } from './entry.js';
import { PostbodeError } from './error.js';

const REQUEST_TIMEOUT_MS = 10_000;
/** A million events take about this long to be marked and counted. */
const CALL_TIMEOUT_MS = 120_000;
const FIRST_RETRY_MS = 250;
/** Keeps an event's wait within 10 s of the server's return. */
const LONGEST_RETRY_MS = 5000;

export interface Server {
  apiUrl: string;
  key: string;
}

export type Reply =
  /** For each entry its id, or why it was refused. */
  | { kind: 'answered'; results: (string | PostbodeError)[]; ofWholeRequest?: PostbodeError }
  | { kind: 'too_large'; error: PostbodeError }
  | { kind: 'outage'; error: PostbodeError; retryAfterMs: number };

interface AnswerBody {
  results?: { id?: string; error?: { code: string; message: string } }[];
  code?: string;
  detail?: string;
}

export function toServer(url: string | undefined, key: string | undefined): Server {
  const address = url?.trim() ?? '';
  const parsed = /^https?:\/\//i.test(address) && URL.canParse(address) ? new URL(address) : null;
  if (parsed === null || parsed.username !== '' || parsed.password !== '') {
    throw new TypeError('url must be the address of Postbode, such as https://hooks.example.com.');
  }
  const token = key?.trim() ?? '';
  if (!/^[!-~]+$/.test(token)) throw new TypeError('key must be a Postbode API key.');

  const base = parsed.pathname.replace(/(\/api\/v1)?\/?$/, '');
  return { apiUrl: `${parsed.origin}${base}/api/v1`, key: token };
}

/** Of the innermost cause, as fetch itself only says that it failed. */
export function messageOf(error: unknown): string {
  if (error instanceof AggregateError) return messageOf(error.errors[0]);
  if (!(error instanceof Error)) return String(error);
  return error.cause instanceof Error ? messageOf(error.cause) : error.message;
}

function headersFor({ key }: Server): Record<string, string> {
  return { Authorization: `Bearer ${key}`, 'Content-Type': 'application/json' };
}

/** One that cannot be a header is left out, as a broken trace must not cost an event. */
function traceHeader(traceparent: string | undefined): Record<string, string> {
  const value = typeof traceparent === 'string' ? traceparent.trim() : '';
  return /^[!-~]{1,512}$/.test(value) ? { traceparent: value } : {};
}

function unreachable(reason: string, cause?: unknown): PostbodeError {
  return new PostbodeError('unreachable', `Postbode is not available: ${reason}.`, { cause });
}

function outage(reason: string, retryAfterMs = 0, cause?: unknown): Reply {
  return { kind: 'outage', error: unreachable(reason, cause), retryAfterMs };
}

/** Even then only Postbode's own "no" counts, as a proxy may answer anything during a deploy. */
export function isFinal(status: number): boolean {
  return status >= 400 && status < 500 && status !== 408 && status !== 429;
}

function toReply({ status, headers }: Response, body: AnswerBody | null, count: number): Reply {
  if (status === 200 && body?.results?.length === count) {
    const results = body.results.map(
      ({ id, error }) => id ?? new PostbodeError(error?.code ?? 'refused', error?.message ?? ''),
    );
    return { kind: 'answered', results };
  }
  if (status === 413) {
    const error = new PostbodeError('too_large', body?.detail ?? 'The event is too large.');
    return { kind: 'too_large', error };
  }

  if (isFinal(status) && typeof body?.code === 'string') {
    const error = new PostbodeError(body.code, body.detail ?? `Refused with status ${status}.`);
    const results = Array.from({ length: count }, () => error);
    return { kind: 'answered', results, ofWholeRequest: error };
  }
  const hint = status < 500 && status !== 429 ? ', so check the url' : '';
  return outage(`the answer was ${status}${hint}`, Number(headers.get('retry-after')) * 1000 || 0);
}

/** Never rejects. */
export async function sendBulk(
  server: Server,
  entries: readonly Pick<Entry, 'json'>[],
  stop: AbortSignal,
  traceparent?: string,
): Promise<Reply> {
  // AbortSignal.any would keep memory for as long as `stop` lives.
  const request = new AbortController();
  const abort = (): void => request.abort(new Error('no answer in time'));
  const deadline = setTimeout(abort, REQUEST_TIMEOUT_MS);
  stop.addEventListener('abort', abort);

  try {
    const response = await fetch(`${server.apiUrl}/events/bulk`, {
      method: 'POST',
      headers: { ...headersFor(server), ...traceHeader(traceparent) },
      body: `{"events":[${entries.map((entry) => entry.json).join(',')}]}`,
      redirect: 'manual',
      signal: request.signal,
    });
    const body = (await response.json().catch(() => null)) as AnswerBody | null;
    return toReply(response, body, entries.length);
  } catch (cause) {
    return outage(messageOf(cause), 0, cause);
  } finally {
    clearTimeout(deadline);
    stop.removeEventListener('abort', abort);
  }
}

/** One try of a call: by default a POST of `json`, or without that a GET. */
export async function callApi<Answer>(
  server: Server,
  path: string,
  json?: string,
  method = json === undefined ? 'GET' : 'POST',
): Promise<Answer> {
  const response = await fetch(server.apiUrl + path, {
    method,
    headers: headersFor(server),
    body: json,
    redirect: 'manual',
    signal: AbortSignal.timeout(CALL_TIMEOUT_MS),
  }).catch((cause: unknown) => {
    throw unreachable(messageOf(cause), cause);
  });
  const body = (await response.json().catch(() => null)) as (Answer & AnswerBody) | null;
  if (response.status === 204 && method === 'DELETE') return undefined as Answer;
  if (response.ok && body !== null) return body;
  if (typeof body?.code === 'string') throw new PostbodeError(body.code, body.detail ?? body.code);
  throw unreachable(`the answer was ${response.status}`);
}

/** Doubles with each failure, with jitter so that many publishers do not return together. */
export function retryDelayMs(failures: number, retryAfterMs: number): number {
  const backoff = Math.min(FIRST_RETRY_MS * 2 ** (failures - 1), LONGEST_RETRY_MS);
  return Math.min(Math.max(backoff * (1 - Math.random() / 2), retryAfterMs), LONGEST_RETRY_MS);
}
