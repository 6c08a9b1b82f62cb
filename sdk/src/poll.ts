import { setTimeout as sleep } from 'node:timers/promises';
import { PostbodeError } from './error.js';
import { isFinal, messageOf, retryDelayMs } from './transport.js';

const WAIT_SECONDS = 25;
/** Beyond the wait, for the answer itself. */
const ANSWER_MS = 15_000;
/** After this long the rest of a page is fetched again, as its signatures grow old. */
const PAGE_LIFE_MS = 30_000;

export interface PolledMessage {
  /** The event's id. A message can come twice, so skip an id that you have handled. */
  id: string;
  type: string;
  /** The exact JSON text that a POST would have. */
  body: string;
  /** The headers that a POST would have, signed with your secret. */
  headers: Record<string, string>;
}

export interface PollOptions {
  /** The endpoint's `poll_url`. */
  url: string | undefined;
  /** The endpoint's secret. */
  secret: string | undefined;
  /** Gets one message at a time, oldest first. If it throws, that message comes again. */
  onMessage: (message: PolledMessage) => unknown;
  /** Hears of each failure that is tried again, of Postbode or `onMessage`. Default: a log line. */
  onError?: (error: unknown) => void;
  /** Ends the polling, once the message in hand has been handled. */
  signal?: AbortSignal;
}

interface Page {
  data: (PolledMessage & { cursor: string })[];
  next_cursor: string;
}

interface Source {
  url: URL;
  authorization: string;
}

function toSource({ url = '', secret = '' }: PollOptions): Source {
  const parsed = URL.canParse(url.trim()) ? new URL(url.trim()) : null;
  if (parsed === null || !/^https?:$/.test(parsed.protocol) || !/\/poll\/./.test(parsed.pathname)) {
    throw new TypeError(
      "url must be the endpoint's poll URL, such as https://hooks.example.com/api/v1/poll/<id>.",
    );
  }
  if (!/^\P{C}+$/u.test(secret.trim()))
    throw new TypeError("secret must be the endpoint's secret.");
  // A header carries bytes, which fetch takes as Latin-1.
  return { url: parsed, authorization: `Bearer ${Buffer.from(secret.trim()).toString('latin1')}` };
}

function unreachable(reason: string, cause?: unknown): PostbodeError {
  return new PostbodeError('unreachable', `Postbode is not available: ${reason}.`, { cause });
}

/** Rejects with a `PostbodeError`, whose code is `unreachable` if another try may help. */
async function fetchPage(
  source: Source,
  query: { cursor: string; wait: number; limit?: number },
  stop?: AbortSignal,
): Promise<Page> {
  const url = new URL(source.url);
  for (const [name, value] of Object.entries({ ...query, with_headers: true })) {
    url.searchParams.set(name, String(value));
  }

  // AbortSignal.any would keep memory for as long as `stop` lives.
  const request = new AbortController();
  const abort = (): void => request.abort(new Error('no answer in time'));
  const deadline = setTimeout(abort, query.wait * 1000 + ANSWER_MS);
  stop?.addEventListener('abort', abort);
  try {
    const headers = { Authorization: source.authorization };
    const response = await fetch(url, { headers, redirect: 'manual', signal: request.signal });
    const { status } = response;
    const body = (await response.json().catch(() => null)) as
      (Partial<Page> & { code?: string; detail?: string }) | null;

    if (status === 200 && Array.isArray(body?.data)) return body as Page;
    if (!isFinal(status) || typeof body?.code !== 'string') {
      throw unreachable(`the answer was ${status}`);
    }
    throw new PostbodeError(body.code, body.detail ?? `Refused with status ${status}.`);
  } catch (error) {
    throw error instanceof PostbodeError ? error : unreachable(messageOf(error), error);
  } finally {
    clearTimeout(deadline);
    stop?.removeEventListener('abort', abort);
  }
}

function logFailure(error: unknown): void {
  console.warn(`Polling failed, and will be tried again: ${messageOf(error)}`);
}

/**
 * Reads an endpoint in poll mode until `signal` aborts. A message is acknowledged only after
 * `onMessage` has returned. It rides out outages, and rejects only if Postbode refuses it.
 */
export async function poll(options: PollOptions): Promise<void> {
  const { onMessage, onError = logFailure, signal } = options;
  const source = toSource(options);
  let cursor = '';
  let failures = 0;

  async function backOff(error: unknown): Promise<void> {
    if (signal?.aborted) return;
    onError(error);
    failures += 1;
    await sleep(retryDelayMs(failures, 0), null, { signal }).catch(() => {});
  }

  async function handle({ data }: Page): Promise<void> {
    const fetchedAt = performance.now();
    for (const { cursor: after, ...message } of data) {
      if (signal?.aborted || performance.now() - fetchedAt > PAGE_LIFE_MS) return;
      await onMessage(message);
      cursor = after;
      failures = 0;
    }
    failures = 0;
  }

  while (!signal?.aborted) {
    try {
      const page = await fetchPage(source, { cursor, wait: WAIT_SECONDS }, signal);
      await handle(page).catch(backOff);
    } catch (error) {
      if (!(error instanceof PostbodeError) || error.code !== 'unreachable') throw error;
      await backOff(error);
    }
  }
  // Without this, what was handled last would come again at the next start.
  if (cursor !== '') await fetchPage(source, { cursor, wait: 0, limit: 1 }).catch(() => {});
}
