import { describe, expect, test } from 'vitest';
import { parseProductFile } from '@/lib/catalog/product-file-parser';
import { checkEvent } from '@/lib/publishing/publish-input';
import { readDocument } from '@/lib/publishing/read-request';

function parse(referenceFields: string[], type: object) {
  const file = {
    id: 'shop',
    name: 'Shop',
    headerPrefix: 'Shop',
    secretPrefix: 'whsec_',
    environments: ['live'],
    modes: ['event'],
    timeoutSeconds: 5,
    retryDelaysSeconds: [],
    plans: { free: null },
    referenceFields,
    eventTypes: { paid: { description: 'Paid.', ...type } },
  };
  return parseProductFile(JSON.stringify(file));
}

function publish(data: string, referenceFields: string[], fields?: string[]) {
  const parsed = parse(referenceFields, { fields });
  if ('faults' in parsed) throw new Error(JSON.stringify(parsed.faults));
  const event = readDocument(`{"organization":"acme","type":"paid","data":${data}}`);
  return checkEvent(parsed.product, event, new Date());
}

test.each([
  [['a.b'], '{"a": {"b": 1.10, "c": 2}, "d": 3}', '{"a":{"b":1.10}}'],
  [
    ['a.b.c', 'a.d'],
    '{"a":{"d":[1],"b":{"c":{"x":1},"y":2}}}',
    '{"a":{"d":[1],"b":{"c":{"x":1}}}}',
  ],
  [['a', 'a.b'], '{"a":{"b":1,"c":2},"d":3}', '{"a":{"b":1,"c":2}}'],
  [['a.b'], '{"a":[{"b":1,"c":2},"private",[{"c":3}],null]}', '{"a":[{"b":1},[{}],null]}'],
  [['a.b'], '{"a":"private"}', '{}'],
  [['a.b'], '{"a":{"c":1},"a":{"b":2,"c":3}}', '{"a":{},"a":{"b":2}}'],
  [['a.b'], '{"a":{"b":"private"},"a.b":2}', '{"a.b":2}'],
  [['a.b.c'], '{"a":{"b.c":1,"b":{"c":"private"}}}', '{"a":{"b.c":1}}'],
  [['a.b'], '{"\\u0061":{"\\u0062":1,"bb":2},"ab":3}', '{"\\u0061":{"\\u0062":1}}'],
])('the fields %j keep, of %s, %s', (fields, data, kept) => {
  expect(publish(data, [], fields).data).toBe(kept);
});

describe('a reference', () => {
  test.each([
    ['{"a":{"b":9007199254740993}}', ['9007199254740993']],
    ['{"a":[{"b":"x"},{"b":"y"},{"b":"x"},{"b":null},7]}', ['x', 'y']],
    ['{"a":{"b":["x",2,{}]}}', ['x', '2']],
    ['{"a":{"b":"nested"},"a.b":"dotted"}', ['dotted']],
    ['{"a":"b"}', []],
  ])('at a.b in %s is %j, also below a listed field', (data, references) => {
    expect(publish(data, ['a.b']).refs).toEqual(references);
    expect(publish(data, ['a.b'], ['a', 'a.b']).refs).toEqual(references);
  });

  test('is kept for the first 100 items of a list', () => {
    const items = Array.from({ length: 101 }, (_, id) => ({ id }));
    expect(publish(JSON.stringify({ items }), ['items.id'], ['items']).refs).toHaveLength(100);
  });
});

test('a product file may not search, require or show what its paths remove', () => {
  const faultsOf = (references: string[], type: object) => {
    const parsed = parse(references, { fields: ['a.b'], ...type });
    return 'faults' in parsed ? parsed.faults.map((fault) => fault.message) : [];
  };
  const requiring = (name: string) => ({
    schema: { required: ['a'], properties: { a: { required: [name] } } },
  });
  const removed = ['"a.c" is not in fields, so it is removed from every event'];

  expect(faultsOf(['a.b.c'], { ...requiring('b'), example: { a: { b: { c: 1 } } } })).toEqual([]);
  expect(faultsOf([], requiring('c'))).toEqual(removed);
  expect(faultsOf([], { example: { a: [{ c: { d: 1 } }] } })).toEqual(removed);
  expect(faultsOf(['a.c'], {})).toEqual([`"a.c" is in no type's fields`]);
});
