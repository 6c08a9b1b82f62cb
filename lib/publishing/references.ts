import { decodeString, type JsonMember } from '@/lib/values/exact-json';

const MAX_REFERENCE_LENGTH = 200;

/** A reference as it is stored and searched: short enough for an index, and storable as text. */
export function toReference(text: string): string {
  return text.slice(0, MAX_REFERENCE_LENGTH).replaceAll('\0', '\uFFFD').toWellFormed();
}

/** The searchable values among the members of `data`: strings, and numbers by their digits. */
export function referencesOf(members: readonly JsonMember[], fields: readonly string[]): string[] {
  return members
    .filter((member) => fields.includes(member.name) && /^["\d-]/.test(member.json))
    .map(({ json }) => toReference(json.startsWith('"') ? decodeString(json).trim() : json));
}
