import { decodeString, type JsonMember } from '@/lib/values/exact-json';
import { itemsOf, valuesAt } from '@/lib/values/json-path';
import { toStorable } from '@/lib/values/parse-input';

const MAX_REFERENCE_LENGTH = 200;
/** Each is an entry in an index, and a path through a list can lead to thousands. */
const MAX_REFERENCES = 100;

/** A reference as it is stored and searched: short enough for an index, and storable as text. */
export function toReference(text: string): string {
  return toStorable(text.slice(0, MAX_REFERENCE_LENGTH));
}

/** The searchable values in `data`, given by its members: strings, and numbers by their digits. */
export function referencesOf(members: readonly JsonMember[], fields: readonly string[]): string[] {
  const references = fields
    .flatMap((field) => valuesAt(members, field))
    .flatMap(itemsOf)
    .filter((json) => /^["\d-]/.test(json))
    .map((json) => toReference(json.startsWith('"') ? decodeString(json).trim() : json));
  return [...new Set(references)].slice(0, MAX_REFERENCES);
}
