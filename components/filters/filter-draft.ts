// A filter while it is being built. It goes from rows to JSON text and back without ever being a
// JavaScript number, so that its digits stay as they were typed.
import type { FilterField } from '@/lib/filters';
import {
  cleanFilter,
  parseFilter,
  type Comparison,
  type Condition,
  type Operator,
} from '@/lib/filters/browser';
import { groupBy } from '@/lib/values/group-by';
import { indentJson } from '@/lib/history/browser';

/** `$exists` is two choices, which need no value. */
export type RowOperator = Exclude<Operator, '$exists'> | 'present' | 'missing';

export interface FilterRow {
  key: number;
  path: string;
  operator: RowOperator;
  value: string;
  /** The field's, as of the last edit. It tells whether `123` is meant as a number or as text. */
  kind: FilterField['kind'];
}

export interface RowsDraft {
  match: 'all' | 'any';
  rows: FilterRow[];
}

/** Text is for a filter that rows cannot show, and for those who prefer it. */
export type FilterDraft = RowsDraft | { text: string };

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i;
// eslint-disable-next-line no-control-regex -- JSON forbids these in a string.
const QUOTED = /^"([^"\\\0-\x1f]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*"$/;
const LIST_ITEM = /\s*"(?:[^"\\]|\\.)*"\s*(?=,|$)|[^,]+/g;

export function needsValue({ operator }: Pick<FilterRow, 'operator'>): boolean {
  return operator !== 'present' && operator !== 'missing';
}

export function takesList({ operator }: Pick<FilterRow, 'operator'>): boolean {
  return operator === '$in' || operator === '$nin';
}

function typedValues(row: FilterRow): string[] {
  if (!takesList(row)) return [row.value.trim()];
  return (row.value.match(LIST_ITEM) ?? []).map((item) => item.trim()).filter(Boolean);
}

function toJson(typed: string, { kind, operator }: Pick<FilterRow, 'kind' | 'operator'>): string {
  if (QUOTED.test(typed)) return typed;
  const isLiteral =
    typed === 'null' ||
    (kind !== 'string' && (NUMBER.test(typed) || /^(true|false)$/i.test(typed)));
  if (!isLiteral || operator === '$startsWith') return JSON.stringify(typed);
  return NUMBER.test(typed) ? typed : typed.toLowerCase();
}

function operandJson(row: FilterRow): string {
  if (!needsValue(row)) return String(row.operator === 'present');
  const values = typedValues(row).map((typed) => toJson(typed, row));
  return takesList(row) ? `[${values.join(',')}]` : values.join();
}

/** The rows of one path become one condition, so that one item of a list must meet them all. */
function conditionJson(path: string, rows: FilterRow[]): string {
  const [first] = rows;
  if (rows.length === 1 && first?.operator === 'equals') {
    return `${JSON.stringify(path)}:${operandJson(first)}`;
  }
  const comparisons = rows.map((row) => {
    if (row.operator === 'equals') return `"$in":[${operandJson(row)}]`;
    return `"${needsValue(row) ? row.operator : '$exists'}":${operandJson(row)}`;
  });
  return `${JSON.stringify(path)}:{${comparisons.join(',')}}`;
}

function filledRows({ rows }: RowsDraft): FilterRow[] {
  return rows.filter(({ path, value }) => path.trim() !== '' || value.trim() !== '');
}

/** As the services take it. */
export function filterText(draft: FilterDraft): string | null {
  if ('text' in draft) return draft.text.trim() || null;
  const rows = filledRows(draft);
  if (rows.length === 0) return null;
  if (draft.match === 'any' && rows.length > 1) {
    return `{"$or":[${rows.map((row) => `{${conditionJson(row.path.trim(), [row])}}`).join(',')}]}`;
  }
  const byPath = [...groupBy(rows, ({ path }) => path.trim())];
  return `{${byPath.map(([path, own]) => conditionJson(path, own)).join(',')}}`;
}

export interface RowFault {
  fault: 'noField' | 'noValue' | 'notANumber' | 'twice';
  /** Of the row, from 1. */
  number: number;
}

/** Something like `1,000` would be compared as text, and so match no number, without a sign. */
function isMistypedNumber(typed: string, row: Pick<FilterRow, 'kind' | 'operator'>): boolean {
  if (!toJson(typed, row).startsWith('"') || QUOTED.test(typed)) return false;
  if (row.kind !== null) return row.kind === 'number';
  return /^\$(gt|lt)/.test(row.operator) && /^[+−-]?[\d\s.,']+$/.test(typed);
}

function faultOf(row: FilterRow, earlier: FilterRow[]): RowFault['fault'] | null {
  if (row.path.trim() === '') return 'noField';
  const isTwin = (other: FilterRow): boolean =>
    other.path.trim() === row.path.trim() && other.operator === row.operator;
  if (earlier.some(isTwin)) return 'twice';
  if (!needsValue(row)) return null;
  if (row.value.trim() === '') return 'noValue';
  return typedValues(row).some((typed) => isMistypedNumber(typed, row)) ? 'notANumber' : null;
}

/** What the filter's text would hide from the service, or what rows can say more plainly. */
export function findRowFault(draft: FilterDraft): RowFault | null {
  if ('text' in draft) return null;
  const rows = filledRows(draft);
  for (const [index, row] of rows.entries()) {
    const fault = faultOf(row, draft.match === 'all' ? rows.slice(0, index) : []);
    if (fault !== null) return { fault, number: draft.rows.indexOf(row) + 1 };
  }
  return null;
}

export function rowOperatorOf({ operator, operands }: Comparison): RowOperator {
  if (operator !== '$exists') return operator;
  return operands[0].parsed === true ? 'present' : 'missing';
}

function toRow(path: string, comparison: Comparison): Omit<FilterRow, 'key'> {
  const { operands } = comparison;
  const row = { path, operator: rowOperatorOf(comparison), kind: null };
  // Text goes without its quotes wherever it would be read back as the same.
  const values = operands.map(({ json, parsed }) => {
    const isPlain = typeof parsed === 'string' && /^[^\s,]([^,]*[^\s,])?$/.test(parsed);
    if (!isPlain || json.includes('\\') || isMistypedNumber(parsed, row)) return json;
    return toJson(parsed, row) === json ? parsed : json;
  });
  return { ...row, value: needsValue(row) ? values.join(', ') : '' };
}

/** Null if there is a `$or` among them. */
function rowsOf(conditions: Condition[]): Omit<FilterRow, 'key'>[] | null {
  if (!conditions.every((condition) => 'path' in condition)) return null;
  return conditions.flatMap(({ path, comparisons }) =>
    comparisons.map((each) => toRow(path, each)),
  );
}

/** Null for a filter that is faulty, or that mixes "all" and "any". */
export function toRowsDraft(text: string): RowsDraft | null {
  let conditions: Condition[];
  try {
    conditions = parseFilter(cleanFilter(text.trim() || '{}') ?? '{}');
  } catch {
    return null;
  }
  const [first] = conditions;
  const branches = conditions.length === 1 && first && 'anyOf' in first ? first.anyOf : null;
  const rows = rowsOf(branches?.flat() ?? conditions);
  if (rows === null || (branches !== null && rows.length > branches.length)) return null;
  return { match: branches ? 'any' : 'all', rows: rows.map((row, key) => ({ ...row, key })) };
}

export function toTextDraft(filter: string | null): FilterDraft {
  return { text: filter === null ? '' : indentJson(filter) };
}

export function startFilterDraft(saved: string | null): FilterDraft {
  return toRowsDraft(saved ?? '') ?? toTextDraft(saved);
}

export function channelsOf(typed: string): string[] {
  return typed.split(/[\s,;]+/).filter(Boolean);
}
