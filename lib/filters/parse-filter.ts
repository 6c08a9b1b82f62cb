// Reads a filter from its JSON text, which alone has its exact digits, or refuses it naming the spot.
import { sliceChildren, sliceMembers, type JsonMember } from '@/lib/values/exact-json';
import { Refusal } from '@/lib/values/refusal';
import { toValue, type WrittenValue } from './value';

export const filterLimits = { bytes: 8192, conditions: 50, values: 200, levels: 3, path: 200 };

export const operators = [
  '$ne',
  '$in',
  '$nin',
  '$gt',
  '$gte',
  '$lt',
  '$lte',
  '$startsWith',
  '$exists',
] as const;
/** A bare value asks for equality, which has no operator of its own in a filter. */
export type Operator = (typeof operators)[number] | 'equals';

export interface Comparison {
  operator: Operator;
  /** Only `$in` and `$nin` have more than one. */
  operands: [WrittenValue, ...WrittenValue[]];
}

interface Leaf {
  path: string;
  comparisons: Comparison[];
}

/** One entry of a filter's map. Its `json` is a filter with that entry alone. */
export type Condition = { json: string } & (Leaf | { anyOf: Condition[][] });

const limitOf: Partial<Record<Fault, number>> = {
  too_large: filterLimits.bytes,
  too_many_conditions: filterLimits.conditions,
  too_deep: filterLimits.levels,
  list_needed: filterLimits.values,
};

const faults = {
  not_json: 'is not valid JSON, such as {"total": {"$gte": 100}}',
  too_large: `may hold up to ${filterLimits.bytes} bytes`,
  too_many_conditions: `may hold up to ${filterLimits.conditions} conditions`,
  too_deep: `may be nested up to ${filterLimits.levels} levels deep`,
  map_needed: 'must be an object that maps paths to conditions, such as {"total": {"$gte": 100}}',
  maps_needed: 'must be a list of one or more filters',
  repeated: 'is given twice',
  bad_path: `must be $or, or a path such as shop.id of up to ${filterLimits.path} characters`,
  unknown_operator: `is none of ${operators.join(', ')}. For a nested field, write a path such as shop.id`,
  operator_needed: 'needs a value or an operator',
  value_needed: 'must be a string, a number, true, false or null. For one of several, use $in',
  list_needed: `must be a list of 1 to ${filterLimits.values} values`,
  order_needed: 'must be a number or a string',
  text_needed: 'must be a string',
  boolean_needed: 'must be true or false',
};
type Fault = keyof typeof faults;

/** The names and indexes that lead to a part of the filter. */
type Spot = readonly (string | number)[];

function refuse(spot: Spot, fault: Fault): never {
  const steps = spot.map((step) =>
    typeof step === 'number' ? `[${step}]` : `.${step.slice(0, filterLimits.path).toWellFormed()}`,
  );
  const place = `filter${steps.join('')}`;
  throw new Refusal('invalid_request', `${place}: ${faults[fault]}.`, {
    field: 'filter',
    reason: `filter_${fault}`,
    values: { spot: place, limit: limitOf[fault] ?? 0 },
  });
}

/** JSON.parse would keep only the last of two namesakes, and so drop a condition without a sign. */
function distinctMembers(json: string, spot: Spot): JsonMember[] {
  const members = sliceMembers(json);
  const names = new Set<string>();
  for (const { name } of members) {
    if (names.has(name)) refuse([...spot, name], 'repeated');
    names.add(name);
  }
  return members;
}

function listItems(json: string): string[] {
  return json.startsWith('[') ? sliceChildren(json).map((item) => item.json) : [];
}

function readValue(json: string, spot: Spot): WrittenValue {
  const value = toValue(json);
  return value.parsed === undefined ? refuse(spot, 'value_needed') : value;
}

function readOperands(operator: Operator, json: string, spot: Spot): Comparison['operands'] {
  const value = toValue(json);
  const type = typeof value.parsed;
  switch (operator) {
    case 'equals':
    case '$ne':
      return [readValue(json, spot)];
    case '$in':
    case '$nin': {
      const [first, ...rest] = listItems(json).map((item, at) => readValue(item, [...spot, at]));
      const fits = first !== undefined && rest.length < filterLimits.values;
      return fits ? [first, ...rest] : refuse(spot, 'list_needed');
    }
    case '$startsWith':
      return type === 'string' ? [value] : refuse(spot, 'text_needed');
    case '$exists':
      return type === 'boolean' ? [value] : refuse(spot, 'boolean_needed');
    default:
      return type === 'string' || type === 'number' ? [value] : refuse(spot, 'order_needed');
  }
}

function readComparisons(json: string, spot: Spot): Comparison[] {
  if (!json.startsWith('{')) {
    return [{ operator: 'equals', operands: readOperands('equals', json, spot) }];
  }
  const members = distinctMembers(json, spot);
  if (members.length === 0) refuse(spot, 'operator_needed');
  return members.map(({ name, json: operand }) => {
    const operator = operators.find((each) => each === name);
    if (operator === undefined) refuse([...spot, name], 'unknown_operator');
    return { operator, operands: readOperands(operator, operand, [...spot, name]) };
  });
}

function isPath(name: string): boolean {
  return (
    name.length <= filterLimits.path &&
    !name.startsWith('$') &&
    // Paths pass through lists by themselves, so `items[0]` would never find anything.
    !/\[[\d*]*\]/.test(name) &&
    name.split('.').every((step) => step !== '' && step === step.trim())
  );
}

function readMap(text: string, spot: Spot, level: number): Condition[] {
  if (!text.trimStart().startsWith('{')) refuse(spot, 'map_needed');
  return distinctMembers(text, spot).map(({ name, nameJson, json: wanted }) => {
    const json = `{${nameJson}:${wanted}}`;
    const here = [...spot, name];
    if (name === '$or') return { json, anyOf: readBranches(wanted, here, level + 1) };
    if (!isPath(name)) refuse(here, 'bad_path');
    return { json, path: name, comparisons: readComparisons(wanted, here) };
  });
}

function readBranches(json: string, spot: Spot, level: number): Condition[][] {
  if (level > filterLimits.levels) refuse(spot, 'too_deep');
  const branches = listItems(json).map((item, index) => {
    const branch = readMap(item, [...spot, index], level);
    // An empty one would let every event through.
    return branch.length > 0 ? branch : refuse([...spot, index], 'map_needed');
  });
  return branches.length > 0 ? branches : refuse(spot, 'maps_needed');
}

/** Each condition on a path, those inside `$or` too. */
export function leavesOf(conditions: readonly Condition[]): Leaf[] {
  return conditions.flatMap((each) => ('path' in each ? each : leavesOf(each.anyOf.flat())));
}

/** Expects what `cleanFilter` has given. */
export function parseFilter(text: string): Condition[] {
  return readMap(text, [], 0);
}

/** A filter as it is stored: as written, without white space. One without conditions is none. */
export function cleanFilter(typed: string): string | null {
  const text = typed.trim();
  try {
    JSON.parse(text);
  } catch {
    refuse([], 'not_json');
  }
  if (!text.isWellFormed()) refuse([], 'not_json');

  const json = sliceChildren(`[${text}]`)[0]?.json ?? '';
  if (new TextEncoder().encode(json).length > filterLimits.bytes) refuse([], 'too_large');
  const conditions = parseFilter(json);
  if (leavesOf(conditions).length > filterLimits.conditions) refuse([], 'too_many_conditions');
  return conditions.length > 0 ? json : null;
}
