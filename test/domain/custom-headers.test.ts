import { expect, test } from 'vitest';
import { checkCustomHeaders } from '@/lib/destinations/http/custom-headers';
import { productById } from '@/lib/catalog/product';
import { signedHeaders } from '@/lib/destinations/http/signature';
import { loadProducts } from '@/lib/catalog/load-products';

const product = productById(loadProducts('products'), 'korzen');

function expectRefusal(headers: Record<string, string>, reason: string) {
  expect(() => checkCustomHeaders(product, headers)).toThrow(
    expect.objectContaining({
      message: expect.not.stringContaining('hunter2'),
      details: expect.objectContaining({ field: 'headers', reason }),
    }),
  );
}

test('names and values are trimmed, and keep their case', () => {
  const typed = { ' Authorization ': ' Bearer Ab1\n', constructor: 'x' };
  expect(checkCustomHeaders(product, typed)).toEqual({
    Authorization: 'Bearer Ab1',
    constructor: 'x',
  });
});

test('none of our headers or the transport’s can be replaced, however it is spelled', () => {
  const delivery = { id: 'id', type: 'type', body: Buffer.from('{}'), now: new Date() };
  const ours = signedHeaders(product, [], delivery).map(([name]) => name);
  const transport = ['Host', 'Content-Length', 'Transfer-Encoding', 'Connection', 'Expect'];
  for (const name of [...ours, ...transport]) {
    for (const spelling of [name, name.toUpperCase(), ` ${name.replaceAll('-', '_')}`]) {
      expectRefusal({ [spelling]: 'hunter2' }, 'header_reserved');
    }
  }
});

test.each([
  [{ 'Authorization: hunter2': 'x' }, 'header_name_invalid'],
  [{ '': 'x' }, 'header_name_invalid'],
  [{ ['a'.repeat(65)]: 'x' }, 'header_name_invalid'],
  [JSON.parse('{"__proto__":"x"}'), 'header_name_invalid'],
  [{ Key: 'hunter2\r\nHost: other' }, 'header_value_invalid'],
  [{ Key: 'hunter2😊' }, 'header_value_invalid'],
  [{ Key: ' ' }, 'header_value_invalid'],
  [{ Key: 'a', KEY: 'b' }, 'header_repeated'],
  [{ Key: 'a'.repeat(4094) }, 'headers_too_large'],
  [Object.fromEntries([...'abcdefghijk'].map((name) => [name, 'x'])), 'too_many_headers'],
])('a faulty set of headers is refused, quoting no value (%#)', expectRefusal);
