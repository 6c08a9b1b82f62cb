// The values that a filter compares, from the filter and from an event alike.
import { decodeString } from '@/lib/values/exact-json';
import { compareNumbers } from '@/lib/values/exact-number';

export interface Value {
  json: string;
  /** A number is rounded here, and exact in `json`. Undefined for an object or a list. */
  parsed: string | number | boolean | null | undefined;
}

export function toValue(json: string): Value {
  switch (json[0]) {
    case '"':
      // An é may be one character or two, and nobody can see which.
      return { json, parsed: decodeString(json).normalize() };
    case '{':
    case '[':
      return { json, parsed: undefined };
    case 't':
    case 'f':
      return { json, parsed: json === 'true' };
    case 'n':
      return { json, parsed: null };
    default:
      return { json, parsed: Number(json) };
  }
}

/**
 * The order of two numbers or of two texts, as `compareNumbers` gives it. Any other pair gives NaN,
 * which is neither below, at nor above zero.
 */
export function compareValues(first: Value, second: Value): number {
  const [one, other] = [first.parsed, second.parsed];
  if (typeof one === 'string' && typeof other === 'string') {
    return one === other ? 0 : one < other ? -1 : 1;
  }
  if (typeof one !== 'number' || typeof other !== 'number') return NaN;
  // Rounding never turns an order around, so only a tie needs the digits.
  return one === other ? compareNumbers(first.json, second.json) : one - other;
}

/** Makes a test that takes about as long for a long list as for a short one. */
export function isOneOf(choices: readonly Value[]): (value: Value) => boolean {
  const rounded = new Set(choices.map(({ parsed }) => parsed));
  return (value) =>
    rounded.has(value.parsed) &&
    (typeof value.parsed !== 'number' ||
      choices.some((choice) => compareValues(value, choice) === 0));
}
