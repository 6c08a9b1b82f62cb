// A row's members as the API would get them. A spreadsheet has only text, and a database's export
// has numbers for ids. What cannot be read here is passed on as it is, for the API's checks to refuse.
import { Refusal } from '@/lib/values/refusal';
import { readWholeNumber } from '@/lib/values/whole-number';

function invalid(name: string, fault: string): Refusal {
  return new Refusal('invalid_request', `${name}: ${fault}`, { field: name });
}

function parseJson(name: string, text: string, example: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw invalid(name, `is not valid JSON, such as ${example}`);
  }
}

function exactText(value: unknown, name: string): unknown {
  if (typeof value !== 'number' && typeof value !== 'boolean') return value;
  if (Math.abs(Number(value)) > Number.MAX_SAFE_INTEGER) {
    throw invalid(name, 'has a number that is too long to read exactly. Put it in quotes.');
  }
  return String(value);
}

function text(value: unknown, name: string): unknown {
  return typeof value === 'string' ? value.trim() : exactText(value, name);
}

function choice(value: unknown): unknown {
  return typeof value === 'string' ? value.trim().toLowerCase() : value;
}

/** Some exports write 60.0 in a column of numbers that has empty cells. */
function wholeNumber(value: unknown): unknown {
  return typeof value === 'string' ? readWholeNumber(value.replace(/\.0$/, '')) : value;
}

const answers = new Map([
  ...['true', 't', 'yes', 'y', '1'].map((word) => [word, true] as const),
  ...['false', 'f', 'no', 'n', '0'].map((word) => [word, false] as const),
]);

function yesOrNo(value: unknown): unknown {
  return answers.get(String(choice(value))) ?? value;
}

/** Takes `a, b` with any usual separator, JSON's `["a","b"]` and PostgreSQL's `{a,b}`. */
function list(value: unknown, name: string): unknown {
  if (typeof value !== 'string') return value;
  const cell = value.trim();
  if (cell.startsWith('[')) return parseJson(name, cell, '["a", "b"]');
  const items = cell.replace(/^\{(.*)\}$/s, '$1').split(/[\s,;|]+/);
  return items.filter(Boolean);
}

/** Many senders write `*` for all types, which here is to name none. */
function typeList(value: unknown, name: string): unknown {
  const types = list(value, name);
  return Array.isArray(types) && types.includes('*') ? null : types;
}

function textsByName(value: unknown, name: string): unknown {
  const object = typeof value === 'string' ? parseJson(name, value, '{"name": "value"}') : value;
  if (typeof object !== 'object' || object === null || Array.isArray(object)) return object;
  return Object.fromEntries(
    Object.entries(object).map(([key, each]) => [key, exactText(each, name)]),
  );
}

interface Member {
  read: (value: unknown, name: string) => unknown;
  /** An empty one means "none". Otherwise it is as if it were left out. */
  mayBeNone?: true;
}

const members = new Map<string, Member>([
  ['organization', { read: text }],
  ['name', { read: text }],
  ['plan', { read: text }],
  ['owners', { read: list }],
  ['external_id', { read: text }],
  ['url', { read: text }],
  ['secret', { read: exactText }],
  ['description', { read: text, mayBeNone: true }],
  ['metadata', { read: textsByName, mayBeNone: true }],
  ['event_types', { read: typeList, mayBeNone: true }],
  ['channels', { read: list, mayBeNone: true }],
  ['filter', { read: text, mayBeNone: true }],
  ['headers', { read: textsByName, mayBeNone: true }],
  ['client_certificate', { read: textsByName, mayBeNone: true }],
  ['oauth2', { read: textsByName, mayBeNone: true }],
  ['mode', { read: choice }],
  ['format', { read: choice }],
  ['summary_minutes', { read: wholeNumber }],
  ['rate_limit_per_minute', { read: wholeNumber, mayBeNone: true }],
  ['ordered', { read: yesOrNo }],
  ['environment', { read: choice }],
]);

export const memberNames = [...members.keys()];

function bare(name: string): string {
  return name
    .toLowerCase()
    .replace(/[\s_-]/g, '')
    .replace('organisation', 'organization');
}

const namesByBare = new Map(memberNames.map((name) => [bare(name), name]));

/** `External ID` and `externalId` are both `external_id`. */
export function memberNamed(name: string): string | undefined {
  return namesByBare.get(bare(name));
}

export function readMembers(row: Record<string, unknown>): Record<string, unknown> {
  const read: Record<string, unknown> = {};
  for (const [typedName, value] of Object.entries(row)) {
    const name = memberNamed(typedName) ?? typedName;
    const member = members.get(name);
    if (member === undefined) {
      throw invalid(name.slice(0, 40), `is none of ${memberNames.join(', ')}.`);
    }
    if (JSON.stringify(value).includes('\uFFFD')) {
      throw invalid(name, 'has a character that cannot be read. Save the file as UTF-8.');
    }

    const isEmpty = value === null || (typeof value === 'string' && value.trim() === '');
    if (!isEmpty) read[name] = member.read(value, name);
    else if (member.mayBeNone) read[name] = null;
  }
  return read;
}
