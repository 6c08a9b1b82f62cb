import { setTimeout as sleep } from 'node:timers/promises';
import { alertEndpointsAt, type AlertEndpoints } from './alert-endpoints.js';
import { toEntry, toEvent, type Entry, type PostbodeEvent } from './entry.js';
import { PostbodeError } from './error.js';
import { operationsAt, type Operations } from './operations.js';
import { Outbox } from './outbox.js';
import { retryDelayMs, sendBulk, toServer, type Server } from './transport.js';

export type { AlertEndpoint, AlertEndpointSettings } from './alert-endpoints.js';
export { PostbodeError, type PostbodeEvent };
export type { EraseSelection, Operation, Selection, Started, Withdrawn } from './operations.js';
export type { EndpointSettings } from './endpoints.js';
export { poll, type PolledMessage, type PollOptions } from './poll.js';

export interface ClientOptions {
  /** Where Postbode runs, such as `https://hooks.example.com`. */
  url: string | undefined;
  key: string | undefined;
  /** How long an event waits for others to travel with: up to 10,000. Default: 1,000. */
  holdMs?: number;
  /** How much JSON is held during an outage. Later events are given up. Default: 32 MiB. */
  maxBufferBytes?: number;
  /** Gets each event that is given up, in a form that can be published again. Default: a log line. */
  onGiveUp?: (event: PostbodeEvent, error: PostbodeError) => unknown;
  /** Called at the start of each outage, while the client goes on trying. Default: a log line. */
  onOutage?: (error: PostbodeError) => unknown;
}

export interface WaitOptions {
  /** How long to keep trying. Default: 10,000. */
  timeoutMs?: number;
}

export interface PublishOptions extends WaitOptions {
  /** The W3C `traceparent` of your own span, which the publish and its attempts then follow. */
  traceparent?: string;
}

export interface Client extends AlertEndpoints, Operations {
  /** Returns at once, and never throws. */
  publish(event: PostbodeEvent): void;
  /** Resolves once the event is committed, or rejects with a `PostbodeError`. */
  publishAndWait(event: PostbodeEvent, options?: PublishOptions): Promise<{ id: string }>;
  /** Sends all that is held. What is unconfirmed after `timeoutMs` goes to `onGiveUp`. */
  close(options?: WaitOptions): Promise<void>;
}

const MAX_HOLD_MS = 10_000;
const DEFAULT_WAIT_MS = 10_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

function waitOf({ timeoutMs = DEFAULT_WAIT_MS }: WaitOptions = {}): number {
  return Math.min(Math.ceil(timeoutMs), LONGEST_TIMER_MS);
}

function logLoss(event: PostbodeEvent | undefined, error: PostbodeError): void {
  console.error(`Postbode gave up an event of type ${event?.type}: ${error.message}`);
}

function logOutage(error: PostbodeError): void {
  console.warn(`${error.message} Events are held, and will be sent again.`);
}

async function sendNow(
  server: Server,
  entry: Entry,
  signal: AbortSignal,
  traceparent?: string,
): Promise<{ id: string }> {
  for (let failures = 1; ; failures += 1) {
    const reply = await sendBulk(server, [entry], signal, traceparent);
    const result = reply.kind === 'answered' ? reply.results[0] : reply.error;
    if (typeof result === 'string') return { id: result };
    if (reply.kind !== 'outage') throw result;

    await sleep(retryDelayMs(failures, reply.retryAfterMs), null, { signal }).catch(() => {});
    if (signal.aborted) throw reply.error;
  }
}

/** Throws only here, for a setting that is wrong. */
export function createClient(options: ClientOptions): Client {
  const { holdMs = 1000, maxBufferBytes = 32 * 2 ** 20 } = options;
  const { onGiveUp = logLoss, onOutage = logOutage } = options;
  const server = toServer(options.url, options.key);
  if (typeof holdMs !== 'number' || !(holdMs >= 0 && holdMs <= MAX_HOLD_MS)) {
    throw new RangeError(`holdMs must be a number from 0 to ${MAX_HOLD_MS}.`);
  }
  if (!(maxBufferBytes > 0)) throw new RangeError('maxBufferBytes must be a number above 0.');

  const callbacks = new Set<Promise<unknown>>();

  /** A callback's own failure must reach neither the caller of `publish` nor the sending. */
  function call(callback: () => unknown): void {
    const running = new Promise((resolve) => resolve(callback()))
      .catch((error: unknown) => console.error('A callback of the Postbode client failed:', error))
      .finally(() => callbacks.delete(running));
    callbacks.add(running);
  }

  const outbox = new Outbox({
    server,
    holdMs,
    maxBytes: maxBufferBytes,
    giveUp: (entry, error) => call(() => onGiveUp(toEvent(entry), error)),
    reportOutage: (error) => call(() => onOutage(error)),
  });

  return {
    publish(event) {
      const entry = toEntry(event);
      if (entry instanceof PostbodeError) call(() => onGiveUp(event, entry));
      else outbox.add(entry);
    },

    async publishAndWait(event, publishOptions) {
      const entry = toEntry(event);
      if (entry instanceof PostbodeError) throw entry;
      const signal = AbortSignal.timeout(waitOf(publishOptions));
      await outbox.makeWayFor(entry, signal);
      return sendNow(server, entry, signal, publishOptions?.traceparent);
    },

    ...alertEndpointsAt(server),
    ...operationsAt(server),

    async close(wait) {
      await outbox.close(waitOf(wait));
      await Promise.all(callbacks);
    },
  };
}
