// Ids start with their time and rise within a millisecond. So they sort in the order of making,
// inserts touch only the end of an index, and a range of time needs no index of its own.
import { randomUUID } from 'node:crypto';
import { BASE62, randomText } from './random-text';

const TIME_DIGITS = 8;
const SEQUENCE_DIGITS = 4;
const RANDOM_DIGITS = 10;
const LATEST_ID_TIME = BASE62.length ** TIME_DIGITS - 1;

function toBase62(value: number, digits: number): string {
  let text = '';
  for (let rest = value; text.length < digits; rest = Math.floor(rest / BASE62.length)) {
    text = BASE62.charAt(rest % BASE62.length) + text;
  }
  return text;
}

function millisecondsOf(time: Date): number {
  return Math.min(Math.max(time.getTime(), 0), LATEST_ID_TIME);
}

/** Counts the calls within one millisecond. */
function createSequence(): (time: Date) => number {
  let lastMs = 0;
  let count = 0;
  return (time) => {
    count = time.getTime() === lastMs ? count + 1 : 0;
    lastMs = time.getTime();
    return count;
  };
}

const eventSequence = createSequence();
const uuidSequence = createSequence();

/** Sorts before the id of every event received at `time` or later, and after all others. */
export function eventIdFloor(time: Date): string {
  return `evt_${toBase62(millisecondsOf(time), TIME_DIGITS)}`;
}

export function newEventId(time: Date): string {
  const sequence = toBase62(eventSequence(time), SEQUENCE_DIGITS);
  return eventIdFloor(time) + sequence + randomText(RANDOM_DIGITS);
}

export function isEventId(text: string): boolean {
  return /^evt_[A-Za-z0-9]{22}$/.test(text);
}

export function timeOfEventId(id: string): Date {
  const digits = [...id.slice('evt_'.length).slice(0, TIME_DIGITS)];
  return new Date(digits.reduce((ms, digit) => ms * BASE62.length + BASE62.indexOf(digit), 0));
}

function uuidTimePart(time: Date): string {
  const hex = millisecondsOf(time).toString(16).padStart(12, '0');
  return `${hex.slice(0, 8)}-${hex.slice(8)}`;
}

/** Sorts before every UUID made at `time` or later, and after all others. */
export function uuidFloor(time: Date): string {
  return `${uuidTimePart(time)}-0000-0000-000000000000`;
}

/** A UUIDv7 whose first 12 free bits count within the millisecond (RFC 9562, section 6.2). */
export function newUuid(time: Date): string {
  const sequence = (uuidSequence(time) % 0x1000).toString(16).padStart(3, '0');
  const variantAndRandom = randomUUID().slice(19);
  return `${uuidTimePart(time)}-7${sequence}-${variantAndRandom}`;
}

export function isUuid(text: string): boolean {
  return /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(text);
}

/** Only a UUIDv7 holds a time. */
export function timeOfUuid(id: string): Date | null {
  return id[14] === '7' ? new Date(parseInt(id.slice(0, 8) + id.slice(9, 13), 16)) : null;
}
