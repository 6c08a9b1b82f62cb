import { randomUUID } from 'node:crypto';
import { types } from 'node:util';
import { PostbodeError } from './error.js';

export interface PostbodeEvent {
  organization: string;
  type: string;
  /** An object, or the JSON text of one, which keeps digits that a JavaScript number cannot. */
  data: object | string;
  /** An endpoint with channels gets the event only if they share one. */
  channels?: readonly string[];
  /** Default: the moment of the call. */
  at?: Date | string;
  /** Default: a random one, so that the client's own retries make no second event. */
  idempotency_key?: string;
  /** At an ordered endpoint, events with the same key arrive one at a time, in order. */
  ordering_key?: string;
}

/** An event as it will be sent. The caller may go on changing the objects that it passed. */
export interface Entry {
  json: string;
  bytes: number;
  /** The same for the events that must be accepted in the order of their calls. */
  line: string | null;
}

/** Postbode takes 8 MiB, but a proxy in front of it often only 1 MiB. */
export const MAX_REQUEST_BYTES = 900_000;

function dataJson(data: unknown): string {
  const json = typeof data === 'string' ? data.trim() : JSON.stringify(data);
  if (!json?.startsWith('{')) throw new Error('data must be an object');
  if (typeof data !== 'string') return json;

  // Broken text would spoil the request for every event in it.
  JSON.parse(json);
  // UTF-8 has no bytes for half of a surrogate pair.
  return json.replace(/\p{Cs}/gu, (half) => JSON.stringify(half).slice(1, -1));
}

function timeText(at: unknown): string {
  if (typeof at === 'string') return at;
  if (types.isDate(at) && !Number.isNaN(at.getTime())) return at.toISOString();
  throw new Error('at must be a valid Date, or RFC 3339 text');
}

function eventJson({ data, at, idempotency_key, ...others }: PostbodeEvent): string {
  const envelope = JSON.stringify({
    // Misspelt members too, for the server to name.
    ...others,
    toJSON: undefined,
    at: timeText(at ?? new Date()),
    idempotency_key: idempotency_key ?? randomUUID(),
  });
  return `${envelope.slice(0, -1)},"data":${dataJson(data)}}`;
}

export function toEntry(event: PostbodeEvent): Entry | PostbodeError {
  try {
    const json = eventJson(event);
    const bytes = Buffer.byteLength(json);
    const line = event.ordering_key ? `${event.organization} ${event.ordering_key}` : null;
    if (bytes <= MAX_REQUEST_BYTES) return { json, bytes, line };

    // A proxy may hang up on so much, which looks like an outage and would hold up all other events.
    const message = `The event is ${bytes} bytes, and the limit for data is 256 KiB.`;
    return new PostbodeError('too_large', message);
  } catch (cause) {
    const reason = types.isNativeError(cause) ? cause.message : 'reading it threw';
    const message = `The event cannot be written as JSON: ${reason}.`;
    return new PostbodeError('invalid_event', message, { cause });
  }
}

/** The event with its time and key, and `data` as text, so that it can be published again as it was. */
export function toEvent({ json }: Entry): PostbodeEvent {
  const event = JSON.parse(json) as PostbodeEvent;
  const envelopeLength = JSON.stringify({ ...event, data: undefined }).length - 1;
  return { ...event, data: json.slice(envelopeLength + ',"data":'.length, -1) };
}
