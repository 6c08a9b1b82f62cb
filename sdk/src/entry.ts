import { randomUUID } from 'node:crypto';
import { messageOf, PostbodeError } from './error.js';

export interface PostbodeEvent {
  organization: string;
  type: string;
  /** An object, or the JSON text of one, which keeps digits that a JavaScript number cannot. */
  data: object | string;
  /** Default: the moment of the call. */
  at?: Date | string;
  /** Default: a random one, so that the client's own retries make no second event. */
  idempotency_key?: string;
}

/** An event as it will be sent. The caller may go on changing the objects that it passed. */
export interface Entry {
  json: string;
  bytes: number;
}

function dataJson(data: unknown): string {
  const json = typeof data === 'string' ? data.trim() : JSON.stringify(data);
  if (!json?.startsWith('{')) throw new Error('data must be an object');
  // Broken text would spoil the request for every event in it.
  if (typeof data === 'string') JSON.parse(json);
  return json;
}

export function toEntry(event: PostbodeEvent): Entry | PostbodeError {
  try {
    const { data, at, idempotency_key, ...others } = event;
    const envelope = JSON.stringify({
      ...others,
      at: typeof at === 'string' ? at : (at ?? new Date()).toISOString(),
      idempotency_key: idempotency_key ?? randomUUID(),
    });
    const json = `${envelope.slice(0, -1)},"data":${dataJson(data)}}`;
    return { json, bytes: Buffer.byteLength(json) };
  } catch (cause) {
    const message = `The event cannot be written as JSON: ${messageOf(cause)}.`;
    return new PostbodeError('invalid_event', message, { cause });
  }
}

/** The event with its time and key, and `data` as text, so that it can be published again as it was. */
export function toEvent({ json }: Entry): PostbodeEvent {
  const event = JSON.parse(json) as PostbodeEvent;
  const envelopeLength = JSON.stringify({ ...event, data: undefined }).length - 1;
  return { ...event, data: json.slice(envelopeLength + ',"data":'.length, -1) };
}
