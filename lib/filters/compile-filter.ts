// What each operator means. A filter is turned into functions once, and those judge every event.
import type { EventFields } from './event-fields';
import { parseFilter, type Comparison, type Condition } from './parse-filter';
import { compareValues, isOneOf, type Value } from './value';

export type Test = (fields: EventFields) => boolean;

/** How much filter text is kept compiled: that of some ten thousand usual filters. */
const MAX_KEPT_LENGTH = 1_000_000;

function testOfValue({ operator, operands }: Comparison): (value: Value) => boolean {
  const [operand] = operands;
  switch (operator) {
    case 'equals':
    case '$in':
      return isOneOf(operands);
    case '$ne':
    case '$nin': {
      const isListed = isOneOf(operands);
      return (value) => !isListed(value);
    }
    case '$gt':
      return (value) => compareValues(value, operand) > 0;
    case '$gte':
      return (value) => compareValues(value, operand) >= 0;
    case '$lt':
      return (value) => compareValues(value, operand) < 0;
    case '$lte':
      return (value) => compareValues(value, operand) <= 0;
    case '$startsWith':
      return ({ parsed }) =>
        typeof parsed === 'string' && parsed.startsWith(operand.parsed as string);
    case '$exists':
      return () => operand.parsed === true;
  }
}

/** For a field that is missing, or is an empty list. */
function holdsWithoutValue({ operator, operands }: Comparison, exists: boolean): boolean {
  if (operator === '$exists') return operands[0].parsed === exists;
  return operator === '$ne' || operator === '$nin';
}

function compile(condition: Condition): Test {
  if ('anyOf' in condition) {
    const branches = condition.anyOf.map((branch) => branch.map(compile));
    return (fields) => branches.some((tests) => tests.every((test) => test(fields)));
  }

  const { path, comparisons } = condition;
  const meetsAll = comparisons
    .map(testOfValue)
    .reduce((earlier, test) => (value) => earlier(value) && test(value));
  return (fields) => {
    const { exists, values } = fields.at(path);
    if (values.length > 0) return values.some(meetsAll);
    return comparisons.every((comparison) => holdsWithoutValue(comparison, exists));
  };
}

const kept = { tests: new Map<string, Test[]>(), length: 0 };

/** A test for each condition, in their order. They are kept by the text, so none is ever stale. */
export function compileFilter(filter: string): Test[] {
  let tests = kept.tests.get(filter);
  if (tests === undefined) {
    if (kept.length > MAX_KEPT_LENGTH) {
      kept.tests.clear();
      kept.length = 0;
    }
    tests = parseFilter(filter).map(compile);
    kept.tests.set(filter, tests);
    kept.length += filter.length;
  }
  return tests;
}
