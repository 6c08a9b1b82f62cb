import { createHmac, timingSafeEqual } from 'node:crypto';
import { toWebhook, type UnknownBody, type Webhook } from './bodies.js';

export type * from './bodies.js';

export interface SignedRequest {
  /** As it arrived. JSON that was parsed and written again has other bytes. */
  body: Uint8Array | ArrayBuffer | string;
  /** The value of the `<Prefix>-Signature` header. */
  signature: string | readonly string[] | null | undefined;
  /** The whole secret, with its prefix. Of several, any one may match. */
  secret: string | readonly string[] | undefined;
  /** How far the signature's time may be from now, either way. Default: 300. */
  toleranceSeconds?: number;
  now?: Date;
}

const DEFAULT_TOLERANCE_SECONDS = 300;

function stringsOf(value: unknown): string[] {
  return [value]
    .flat()
    .filter((item) => typeof item === 'string')
    .map((item) => item.trim())
    .filter((item) => item !== '');
}

function bytesOf(body: unknown): Uint8Array | null {
  if (typeof body === 'string') return Buffer.from(body);
  if (body instanceof ArrayBuffer) return new Uint8Array(body);
  if (!ArrayBuffer.isView(body)) return null;
  return new Uint8Array(body.buffer, body.byteOffset, body.byteLength);
}

/** Why the request is not genuine, for your log. Null if it is. Never throws. */
export function findFault(request: SignedRequest): string | null {
  if (typeof request !== 'object' || request === null) return 'No request was given.';
  const { toleranceSeconds = DEFAULT_TOLERANCE_SECONDS, now = new Date() } = request;
  const body = bytesOf(request.body);
  const secrets = stringsOf(request.secret);
  const parts = stringsOf(stringsOf(request.signature).join(',').split(','));
  if (body === null) return 'The body must be the raw bytes of the request, not parsed JSON.';
  if (secrets.length === 0) return 'No secret was given.';
  if (parts.length === 0) return 'The signature header is missing.';

  const timestamp = parts.find((part) => /^t=\d{1,12}$/.test(part))?.slice('t='.length);
  // Buffer.from would stop at the first character that is not hex, and so let junk pass.
  const signatures = parts
    .filter((part) => /^v1=[0-9a-f]{64}$/.test(part))
    .map((part) => Buffer.from(part.slice('v1='.length), 'hex'));
  if (timestamp === undefined || signatures.length === 0) {
    return 'The signature header is not of the form t=<seconds>,v1=<hex>.';
  }

  const isSigned = secrets.some((secret) => {
    const expected = createHmac('sha256', secret).update(`${timestamp}.`).update(body).digest();
    return signatures.some((signature) => timingSafeEqual(signature, expected));
  });
  if (!isSigned) return 'No signature matches: the secret is another, or the body was altered.';

  const distance = Math.abs(Math.floor(Number(now) / 1000) - Number(timestamp));
  if (distance <= toleranceSeconds) return null;
  return `The signature's time is ${distance} s from now: a replay, or a clock that is wrong.`;
}

/** Whether the request was signed with the secret, and recently. Never throws. */
export function verify(request: SignedRequest): boolean {
  return findFault(request) === null;
}

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** An integer that a number would round, such as a 64-bit id, becomes a string of its digits. */
function parseWithoutRounding(json: string): unknown {
  const wouldRound = (token: string): boolean =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
  return JSON.parse(
    json.replace(STRING_OR_NUMBER, (token) => (wouldRound(token) ? `"${token}"` : token)),
  );
}

/** The typed body of a genuine request, or else null. Never throws. */
export function readWebhook(request: SignedRequest): Webhook | null {
  const bytes = verify(request) ? bytesOf(request.body) : null;
  if (bytes === null) return null;
  try {
    return toWebhook(parseWithoutRounding(new TextDecoder().decode(bytes)) as UnknownBody);
  } catch {
    return null;
  }
}
