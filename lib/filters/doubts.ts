// Conditions that no event would meet, going by what its type says of its fields. They are no reason
// to refuse a filter: a schema may be incomplete, and an endpoint may take types that come later.
import type { FilterField } from './list-fields';
import { leavesOf, type Comparison, type Condition } from './parse-filter';
import { isOneOf, toValue } from './value';

export const doubtReasons = [
  'unknown_field',
  'needs_string',
  'needs_number',
  'needs_boolean',
  'unlisted_value',
] as const;

export interface Doubt {
  path: string;
  reason: (typeof doubtReasons)[number];
}

/** The list stops at some depth, so it can only speak for a path whose parent has fields in it. */
function isUnknown(path: string, fields: readonly FilterField[]): boolean {
  const paths = fields.map((field) => field.path);
  const parent = paths.findLast((each) => path.startsWith(`${each}.`));
  return paths.some((each) => parent === undefined || each.startsWith(`${parent}.`));
}

function doubtOf(field: FilterField, { operator, operands }: Comparison): Doubt['reason'] | null {
  const given = operands.filter(({ parsed }) => parsed !== null);
  if (operator === '$exists') return null;
  if (field.kind !== null && given.some(({ parsed }) => typeof parsed !== field.kind)) {
    return `needs_${field.kind}`;
  }
  const namesValues = ['equals', '$ne', '$in', '$nin'].includes(operator);
  if (!namesValues || field.values.length === 0) return null;
  return given.every(isOneOf(field.values.map(toValue))) ? null : 'unlisted_value';
}

/** At most one for each path. */
export function findDoubts(conditions: Condition[], fields: readonly FilterField[]): Doubt[] {
  const reasons = new Map<string, Doubt['reason']>();
  for (const { path, comparisons } of leavesOf(conditions)) {
    const field = fields.find((each) => each.path === path);
    if (field === undefined && isUnknown(path, fields)) reasons.set(path, 'unknown_field');
    for (const comparison of comparisons) {
      const reason = field && doubtOf(field, comparison);
      if (reason) reasons.set(path, reason);
    }
  }
  return [...reasons].map(([path, reason]) => ({ path, reason }));
}
