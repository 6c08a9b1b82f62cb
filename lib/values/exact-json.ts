// JSON.parse rounds numbers and reorders members, so payloads are cut out of their source text
// instead. `locateChildren` takes any text. The others expect what JSON.parse has accepted.
import { isNumberJson, plainNumber } from './exact-number';

export interface JsonSlice {
  /** The value as written, without the white space between its tokens. */
  json: string;
  /** Levels of objects and arrays: 0 for a string, 1 for `{}`. */
  depth: number;
}

export interface JsonMember extends JsonSlice {
  name: string;
  /** The name as written, with its quotes and escapes. */
  nameJson: string;
}

/** The place of a value in a text, with the white space around it. */
export interface JsonSpan {
  start: number;
  end: number;
  /** Its characters, without the white space between tokens. */
  length: number;
  depth: number;
}

const QUOTE = 0x22;
const COMMA = 0x2c;
const COLON = 0x3a;
const BACKSLASH = 0x5c;
const SPACE = 0x20;
const OPEN_ARRAY = 0x5b;
const CLOSE_ARRAY = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;

/** The index of the quote that closes the string opened at `start`, or the end of the text. */
function closingQuote(text: string, start: number): number {
  let quote = text.indexOf('"', start + 1);
  while (quote !== -1) {
    let backslashes = 0;
    while (text.charCodeAt(quote - 1 - backslashes) === BACKSLASH) backslashes += 1;
    if (backslashes % 2 === 0) return quote;
    quote = text.indexOf('"', quote + 1);
  }
  return text.length;
}

/**
 * Where the direct children are of the object or array that starts at `from`. An object's names
 * and values alternate. It stops after `max` of them.
 */
export function locateChildren(text: string, from = 0, max = Infinity): JsonSpan[] {
  let open = from;
  while (text.charCodeAt(open) <= SPACE) open += 1;
  const isObject = text.charCodeAt(open) === OPEN_OBJECT;
  if (!isObject && text.charCodeAt(open) !== OPEN_ARRAY) return [];

  const spans: JsonSpan[] = [];
  let start = open + 1;
  let level = 0;
  let depth = 0;
  let spaces = 0;
  for (let index = start; level >= 0 && spans.length < max; index += 1) {
    const code = text.charCodeAt(index);
    if (index >= text.length) {
      level = -1;
    } else if (code === QUOTE) {
      index = closingQuote(text, index);
    } else if (code === OPEN_OBJECT || code === OPEN_ARRAY) {
      level += 1;
      depth = Math.max(depth, level);
    } else if (code === CLOSE_OBJECT || code === CLOSE_ARRAY) {
      level -= 1;
    } else if (code <= SPACE) {
      spaces += 1;
    }

    if (level < 0 || (level === 0 && (code === COMMA || (isObject && code === COLON)))) {
      const length = index - start - spaces;
      const isEmptyContainer = level < 0 && length === 0 && spans.length === 0;
      if (!isEmptyContainer) spans.push({ start, end: index, length, depth });
      start = index + 1;
      depth = 0;
      spaces = 0;
    }
  }
  return spans;
}

/** Drops the white space between tokens. */
function minify(text: string): string {
  let json = '';
  let runStart = 0;
  for (let index = 0; index < text.length; index += 1) {
    const code = text.charCodeAt(index);
    if (code === QUOTE) {
      index = closingQuote(text, index);
    } else if (code <= SPACE) {
      json += text.slice(runStart, index);
      runStart = index + 1;
    }
  }
  return json + text.slice(runStart);
}

/** The direct children of an object or array. An object's names and values alternate. */
export function sliceChildren(text: string): JsonSlice[] {
  return locateChildren(text).map(({ start, end, length, depth }) => {
    const written = text.slice(start, end);
    return { json: written.length === length ? written : minify(written), depth };
  });
}

/** An object's members in their written order, repeated names included. */
export function sliceMembers(objectText: string): JsonMember[] {
  const members: JsonMember[] = [];
  let nameJson: string | null = null;
  for (const { json, depth } of sliceChildren(objectText)) {
    if (nameJson === null) {
      nameJson = json;
    } else {
      members.push({ name: decodeString(nameJson), nameJson, json, depth });
      nameJson = null;
    }
  }
  return members;
}

/** Of a repeated name the last, as with JSON.parse. */
export function findMember(objectText: string, name: string): JsonMember | undefined {
  return sliceMembers(objectText).findLast((member) => member.name === name);
}

/** The value that `findMember` finds, with the white space between its tokens. */
export function findWrittenValue(objectText: string, name: string): string | undefined {
  const texts = locateChildren(objectText).map(({ start, end }) =>
    objectText.slice(start, end).trim(),
  );
  return texts.findLast((_, index) => index % 2 === 1 && decodeString(texts[index - 1]!) === name);
}

export function joinMembers(members: readonly JsonMember[]): string {
  return `{${members.map((member) => `${member.nameJson}:${member.json}`).join(',')}}`;
}

/** An object's text with one member set, in its place if it was there. */
export function withMember(objectText: string, name: string, json: string): string {
  const members = sliceMembers(objectText);
  const added = { name, nameJson: JSON.stringify(name), json, depth: 0 };
  if (!members.some((member) => member.name === name)) return joinMembers([...members, added]);
  return joinMembers(members.map((member) => (member.name === name ? added : member)));
}

export function decodeString(json: string): string {
  return json.includes('\\') ? (JSON.parse(json) as string) : json.slice(1, -1);
}

/** One text for all spellings of a value. */
export function plainSpelling(json: string): string {
  if (json.startsWith('"')) return JSON.stringify(decodeString(json));
  if (json.startsWith('[')) {
    const items = sliceChildren(json).map((item) => plainSpelling(item.json));
    return `[${items.join(',')}]`;
  }
  if (json.startsWith('{')) {
    const valueByName = new Map(sliceMembers(json).map((member) => [member.name, member.json]));
    const members = [...valueByName].map(
      ([name, value]) => `${JSON.stringify(name)}:${plainSpelling(value)}`,
    );
    return `{${members.sort().join(',')}}`;
  }
  return isNumberJson(json) ? plainNumber(json) : json;
}

/** Whether two objects hold one value, whatever their spacing, order of members, escapes and zeros. */
export function isSameJson(first: string, second: string): boolean {
  return first === second || plainSpelling(first) === plainSpelling(second);
}
