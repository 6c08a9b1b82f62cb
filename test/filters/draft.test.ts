import { expect, test } from 'vitest';
import {
  filterText,
  findRowFault,
  startFilterDraft,
  type FilterRow,
} from '@/components/filters/filter-draft';

const draftOf = (...rows: Partial<FilterRow>[]) => ({
  match: 'all' as const,
  rows: rows.map((row, key) => {
    return { key, path: 'x', operator: 'equals', value: '', kind: null, ...row } as FilterRow;
  }),
});

test.each([
  '{"a":9007199254740993,"b":{"$gte":1e400,"$lt":1.0}}',
  '{"a":"123","b":"null","c":null,"d":"","e":" x","f":"\\"q\\"","g":false}',
  '{"a":{"$in":["x, y","1",1,"true","say \\"a\\", b"]},"b":{"$exists":false}}',
  '{"a":{"$startsWith":"12"}}',
  '{"a":{"$gte":"007"}}',
  '{"$or":[{"a":1},{"a":{"$exists":true}}]}',
])('%s is shown as rows, and comes back the same', (filter) => {
  const draft = startFilterDraft(filter);
  expect(draft).toHaveProperty('rows');
  expect(findRowFault(draft)).toBeNull();
  expect(filterText(draft)).toBe(filter);
});

test('a saved row hides no kind, so a number that is typed over its text is a number', () => {
  const { rows } = startFilterDraft('{"a":"none","b":"100"}') as ReturnType<typeof draftOf>;
  expect(rows.map(({ value }) => value)).toEqual(['none', '"100"']);
  expect(filterText(draftOf({ ...rows[0], value: '5' }))).toBe('{"a":5}');
});

test('a filter that mixes all and any is shown as JSON', () => {
  const draft = startFilterDraft('{"a":1e400,"$or":[{"b":1},{"c":2}]}');
  expect(draft).toEqual({ text: expect.stringContaining('"a": 1e400') });
});

test.each([
  [{ value: ' 100 ' }, '100'],
  [{ value: '100', kind: 'string' }, '"100"'],
  [{ value: '"100"' }, '"100"'],
  [{ value: '007' }, '"007"'],
  [{ value: 'TRUE' }, 'true'],
  [{ value: 'a , 2,', operator: '$in' }, '{"$in":["a",2]}'],
  [{ value: '2027-03-01', operator: '$gte' }, '{"$gte":"2027-03-01"}'],
] as const)('the row %o asks for %s', (row, wanted) => {
  const draft = draftOf(row, { path: '' });
  expect(findRowFault(draft)).toBeNull();
  expect(filterText(draft)).toBe(`{"x":${wanted}}`);
});

test.each([
  ['notANumber', { path: 'y', value: '1,5', kind: 'number' }],
  ['notANumber', { value: '1 000', operator: '$gt' }],
  ['noValue', { path: 'y' }],
  ['noField', { path: ' ', value: 'a' }],
  ['twice', { value: 'b' }],
] as const)('%s is the fault of a second row %o', (fault, row) => {
  expect(findRowFault(draftOf({ value: 'a' }, row))).toEqual({ fault, number: 2 });
});
