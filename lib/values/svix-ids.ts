// Our ids as Svix spells its own: a prefix, and 27 letters and digits that sort by time. Each is
// made from ours and read back without a look-up.
import { isEventId, newUuid } from './ids';
import { BASE62 } from './random-text';

const DIGITS = 27;
const BASE = BigInt(BASE62.length);
const UUID_HEX_DIGITS = 32;
/** Follows the delivery's id in that of an attempt. */
const NUMBER_HEX_DIGITS = 6;
/** An event's id is five digits shorter than a message's. */
const MESSAGE_PADDING = '00000';
const MESSAGE_ID = /^msg_([A-Za-z0-9]{22})00000$/;

export interface AttemptRef {
  deliveryId: string;
  number: number;
}

function spell(prefix: string, hex: string): string {
  let text = '';
  for (let rest = BigInt(`0x${hex.replaceAll('-', '')}`); text.length < DIGITS; rest /= BASE) {
    text = BASE62.charAt(Number(rest % BASE)) + text;
  }
  return prefix + text;
}

function readHex(prefix: string, id: string, length: number): string | null {
  const digits = id.slice(prefix.length);
  if (!id.startsWith(prefix) || !/^[A-Za-z0-9]{27}$/.test(digits)) return null;
  const value = [...digits].reduce((sum, digit) => sum * BASE + BigInt(BASE62.indexOf(digit)), 0n);
  const hex = value.toString(16).padStart(length, '0');
  return hex.length === length ? hex : null;
}

function toUuid(hex: string): string {
  return hex.replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');
}

export function newApplicationId(time: Date): string {
  return spell('app_', newUuid(time));
}

export function toSvixEndpointId(endpointId: string): string {
  return spell('ep_', endpointId);
}

export function fromSvixEndpointId(id: string): string | null {
  const hex = readHex('ep_', id, UUID_HEX_DIGITS);
  return hex && toUuid(hex);
}

/** The id of a batch or summary stays as it is. */
export function toMessageId(id: string): string {
  return isEventId(id) ? `msg_${id.slice('evt_'.length)}${MESSAGE_PADDING}` : id;
}

/** Any other text stays as it is. */
export function fromMessageId(id: string): string {
  return id.replace(MESSAGE_ID, 'evt_$1');
}

export function toAttemptId({ deliveryId, number }: AttemptRef): string {
  return spell('atmpt_', deliveryId + number.toString(16).padStart(NUMBER_HEX_DIGITS, '0'));
}

export function fromAttemptId(id: string): AttemptRef | null {
  const hex = readHex('atmpt_', id, UUID_HEX_DIGITS + NUMBER_HEX_DIGITS);
  if (hex === null) return null;
  return { deliveryId: toUuid(hex), number: parseInt(hex.slice(UUID_HEX_DIGITS), 16) };
}
