// The values that a filter compares, from the filter and from an event alike.
import { compareNumbers } from '@/lib/values/exact-number';

export interface Value {
  /** As written. It is left out where `parsed` is known to be exact. */
  json?: string;
  /** A number is rounded here, and exact in `json`. Undefined for an object or a list. */
  parsed: string | number | boolean | null | undefined;
}

export type WrittenValue = Required<Value>;

export function fromParsed(value: unknown): Value {
  // An é may be one character or two, and nobody can see which.
  if (typeof value === 'string') return { parsed: value.normalize() };
  const isContainer = typeof value === 'object' && value !== null;
  return { parsed: isContainer ? undefined : (value as Value['parsed']) };
}

export function toValue(json: string): WrittenValue {
  return { json, parsed: fromParsed(JSON.parse(json)).parsed };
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
  return one === other
    ? compareNumbers(first.json ?? String(one), second.json ?? String(other))
    : one - other;
}

/** Makes a test that takes about as long for a long list as for a short one. */
export function isOneOf(choices: readonly Value[]): (value: Value) => boolean {
  const rounded = new Set(choices.map(({ parsed }) => parsed));
  return (value) =>
    rounded.has(value.parsed) &&
    (typeof value.parsed !== 'number' ||
      choices.some((choice) => compareValues(value, choice) === 0));
}
