import { describe, expect, test } from 'vitest';
import { cleanFilter } from '@/lib/filters/parse-filter';
import { passesFilter } from '@/lib/filters/takes-event';

/** Both are JSON text, as JavaScript could not spell all of their numbers. */
const passes = (filter: string, data: string) => passesFilter(cleanFilter(filter)!, { data });

describe('a condition on one field', () => {
  const MISSING = undefined;

  test.each([
    // What is wanted, the values that meet it, and those that do not.
    ['"a"', ['"a"', '"\\u0061"', '["b","a"]', '[["a"]]'], ['"A"', '"a "', '[]', '{}', MISSING]],
    ['"caf\u00e9"', ['"cafe\u0301"'], ['"cafe"']],
    ['1', ['1.0', '10e-1', '0.1E+1'], ['"1"', 'true', '1.0000000000000000000001']],
    ['0', ['-0', '0e999'], ['1e-400', 'false', 'null', '""']],
    ['9007199254740993', ['9007199254740993.00'], ['9007199254740992']],
    ['1e400', ['10e399'], ['1e401', 'null']],
    ['1e9007199254740993', ['10e9007199254740992'], ['1e9007199254740992']],
    ['true', ['true'], ['"true"', '1', 'false']],
    ['null', ['null', '[null]'], [MISSING, '0', '"null"', '[]']],
    ['{"$ne":"a"}', ['"b"', '1', 'null', '{}', '[]', '["a","b"]', MISSING], ['"a"', '["a"]']],
    ['{"$ne":null}', ['0', MISSING], ['null']],
    ['{"$in":["a",2,null]}', ['"a"', '2.0', 'null', '[1,2]'], ['"2"', '[]', '{}', MISSING]],
    ['{"$nin":["a",2]}', ['"2"', '[2,3]', '[]', MISSING], ['"a"', '["a",2.0]']],
    ['{"$gt":100}', ['100.00000000000000001', '1e400'], ['100', '"101"', 'null', MISSING]],
    ['{"$gte":1e400}', ['1e400', '1.1e400'], ['9.9e399', '-1e401']],
    ['{"$lt":-1e400}', ['-1.1e400', '-1e401'], ['-1e400', '-9e399', '1e400']],
    ['{"$lt":0}', ['-1e-400'], ['-0', '1e-400', 'false', 'null']],
    ['{"$lte":9007199254740992}', ['9007199254740992'], ['9007199254740993']],
    ['{"$gte":"2027-03"}', ['"2027-03-01"', '"2028"'], ['"2027-02-28"', '3000']],
    ['{"$gt":1,"$lt":5}', ['3', '[0,3]'], ['5', '[0,9]']],
    ['{"$startsWith":"12"}', ['"12"', '["x","123"]'], ['123', '"012"', MISSING]],
    ['{"$exists":true}', ['null', 'false', '[]', '{}'], [MISSING]],
    ['{"$exists":false}', [MISSING], ['null', '[]']],
    ['{"$exists":true,"$ne":null}', ['0'], ['null', MISSING]],
  ])('%s', (wanted, meeting, failing) => {
    const meets = (value) => passes(`{"x":${wanted}}`, value ? `{"x":${value}}` : '{}');
    expect([...meeting, ...failing].filter(meets)).toEqual(meeting);
  });
});

test.each([
  ['{"shop.id":"s_1","total":{"$gte":100}}', true],
  ['{"shop.id":"s_1","total":{"$gt":100}}', false],
  ['{"lines.sku":"b","lines.count":1}', true],
  ['{"lines.0.sku":"a"}', false],
  ['{"a.b":2}', true],
  ['{"total.cents":{"$exists":true}}', false],
  ['{"constructor":{"$exists":true}}', false],
  ['{"__proto__":1}', false],
  ['{"$or":[{"total":1},{"shop.id":"s_1","total":100}]}', true],
  ['{"$or":[{"total":1},{"shop.id":"s_1","total":2}]}', false],
  ['{"total":1,"$or":[{"shop.id":"s_1"}]}', false],
  ['{"$or":[{"total":1},{"$or":[{"total":2},{"total":100}]}]}', true],
])('%s gives %s for an order', (filter, expected) => {
  const order = `{ "shop": {"id": "s_1"}, "total": 100, "a.b": 2,
    "lines": [{"sku": "a", "count": 1}, {"sku": "b", "count": 2}] }`;
  expect(passes(filter, order)).toBe(expected);
  // A number that parsing would round has the others read from the text too.
  expect(passes(filter, order.replace('{', '{"id": 1e400,'))).toBe(expected);
});

test('a filter is kept as written, without its white space, and an empty one is none', () => {
  expect(cleanFilter('\uFEFF{\r\n "b c": 1.0,\t"a": 1e400 }\n')).toBe('{"b c":1.0,"a":1e400}');
  expect(cleanFilter('{ }')).toBeNull();
});

const nested = (levels: number) => '{"$or":['.repeat(levels) + '{"a":1}' + ']}'.repeat(levels);
const numbers = (length: number) => Array.from({ length }, (_, index) => index);
const conditions = (count: number) => `{${numbers(count).map((index) => `"f${index}":1`)}}`;
const listOf = (count: number) => `{"a":{"$in":[${numbers(count)}]}}`;
const ofBytes = (bytes: number) => `{"a":"é${'x'.repeat(bytes - 10)}"}`;

test('each limit can be reached', () => {
  for (const filter of [nested(3), conditions(50), listOf(200), ofBytes(8192)]) {
    expect(cleanFilter(filter)).toBe(filter);
  }
});

test.each([
  ['filter: is not valid JSON', '{a: 1}'],
  ['filter: must be an object', '[{"a":1}]'],
  ['filter.a.$gte_: is none of', '{"a":{"$gte_":1}}'],
  ['filter.shop.id: is none of', '{"shop":{"id":1}}'],
  ['filter.a: must be a string, a number', '{"a":[1]}'],
  ['filter.a: needs a value', '{"a":{}}'],
  ['filter.a: is given twice', '{"a":1,"\\u0061":2}'],
  ['filter.a.$gt: must be a number or a string', '{"a":{"$gt":null}}'],
  ['filter.a.$in: must be a list', '{"a":{"$in":[]}}'],
  ['filter.a.$nin[1]: must be a string', '{"a":{"$nin":[1,{}]}}'],
  ['filter.a.$startsWith: must be a string', '{"a":{"$startsWith":1}}'],
  ['filter.$or[1].b.$exists: must be true or false', '{"$or":[{"a":1},{"b":{"$exists":1}}]}'],
  ['filter.$or: must be a list', '{"$or":{"a":1}}'],
  ['filter.$or[0]: must be an object', '{"$or":[{}]}'],
  ['filter.$and: must be $or, or a path', '{"$and":[]}'],
  ['filter.a..b: must be $or, or a path', '{"a..b":1}'],
  ['filter.lines[0].sku: must be $or, or a path', '{"lines[0].sku":1}'],
  ['up to 3 levels', nested(4)],
  ['up to 50 conditions', conditions(51)],
  ['1 to 200 values', listOf(201)],
  ['up to 8192 bytes', ofBytes(8193)],
])('a faulty filter is told "%s"', (message, filter) => {
  expect(() => cleanFilter(filter)).toThrow(message);
});
