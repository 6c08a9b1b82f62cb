// An event's data for any number of filters. JSON.parse is several times faster than cutting up the
// text, so the text is read only where parsing may have rounded a number.
import { sliceMembers } from '@/lib/values/exact-json';
import { itemsOf, parsedValuesAt, valuesAt } from '@/lib/values/json-path';
import { fromParsed, toValue, type Value } from './value';

/** Any number of up to 15 digits without an exponent comes back from a double as it was written. */
const MAY_BE_ROUNDED = /[:,[]\s*-?(?:[\d.]{16}|[\d.]+[eE])/;

/** What an event's data has at one path. */
export interface Found {
  exists: boolean;
  /** Each list is replaced by its items. */
  values: Value[];
}

function flatten(json: string): string | string[] {
  return json.startsWith('[') ? itemsOf(json).flatMap(flatten) : json;
}

export class EventFields {
  private parsed: unknown;
  private mayBeRounded: boolean | undefined;
  private readonly byPath = new Map<string, Found>();

  constructor(readonly data: string) {}

  at(path: string): Found {
    let found = this.byPath.get(path);
    if (found === undefined) {
      found = this.find(path);
      this.byPath.set(path, found);
    }
    return found;
  }

  /** Several if the path passes a list, and none if the field is missing. */
  writtenAt(path: string): string[] {
    return valuesAt(sliceMembers(this.data), path);
  }

  private find(path: string): Found {
    this.parsed ??= JSON.parse(this.data);
    const found = parsedValuesAt(this.parsed, path);
    const items: unknown[] = found.some(Array.isArray) ? found.flat(Infinity) : found;
    const needsDigits =
      items.some((item) => typeof item === 'number') &&
      (this.mayBeRounded ??= MAY_BE_ROUNDED.test(this.data));
    const values = needsDigits
      ? this.writtenAt(path).flatMap(flatten).map(toValue)
      : items.map(fromParsed);
    return { exists: found.length > 0, values };
  }
}
