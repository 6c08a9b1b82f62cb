import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { format, resolveConfig } from 'prettier';
import { describe, expect, onTestFinished, test } from 'vitest';
import { productFileJsonSchema } from '@/lib/catalog/product-file';
import { loadProducts } from '@/lib/catalog/load-products';

const base = {
  id: 'shop',
  name: 'Shop',
  headerPrefix: 'Shop',
  secretPrefix: 'whsec_',
  environments: ['live'],
  modes: ['event', 'batch', 'summary'],
  summaryMinutes: [15],
  timeoutSeconds: 5,
  retryDelaysSeconds: [10],
  plans: { free: 10 },
  eventTypes: { paid: { description: 'Paid.' } },
};
const baseText = JSON.stringify(base, null, 2);

function load(files: Record<string, string | Buffer>) {
  const dir = mkdtempSync(join(tmpdir(), 'postbode-products-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(dir, name), content);
  return loadProducts(dir);
}

const loadWith = (changes: object) =>
  load({ 'shop.json': JSON.stringify({ ...base, ...changes }) }).get('shop')!;
const typeNamed = (name: string) => ({ eventTypes: { [name]: { description: 'A type.' } } });
const typeWith = (entry: object) => ({ eventTypes: { paid: { description: 'Paid.', ...entry } } });

describe('the shipped products', () => {
  const products = loadProducts('products');

  test('have an example, and Dutch and German, for everything', () => {
    expect([...products.keys()]).toEqual(['kennmarq', 'korzen']);
    for (const { eventTypes, plans, translations } of products.values()) {
      for (const type of eventTypes.values()) expect(type.exampleJson).not.toBeNull();
      for (const language of ['nl', 'de']) {
        const translation = translations.get(language)!;
        expect(Object.keys(translation.descriptions!)).toEqual([...eventTypes.keys()]);
        expect(Object.keys(translation.plans!)).toEqual([...plans.keys()]);
      }
    }
  });

  test("Korzen's class equals the type, and a fault quotes no published value", () => {
    const { findFault } = products.get('korzen')!.eventTypes.get('bot')!;
    expect(findFault({ request_id: 'r', class: 'bot', bot_score: 'free' })).toBeNull();
    expect(findFault({ request_id: 'r', class: 'private' })).toBe(
      'data.class must be equal to constant "bot"',
    );
    expect(findFault({ class: 'bot' })).toBe("data must have required property 'request_id'");
  });
});

describe('a product file', () => {
  test('gets its defaults', () => {
    expect(loadWith({})).toMatchObject({
      noun: { singular: 'event', plural: 'events' },
      retentionDays: 30,
      pauseAfterSeconds: null,
      backlogLimit: null,
      batchIdField: null,
      referenceFields: [],
    });
  });

  test("keeps an example's digits and order", () => {
    const text = baseText.replace('"Paid."', '"Paid.", "example": { "b": 1.10, "2": 1e400 }');
    const type = load({ 'shop.json': text }).get('shop')!.eventTypes.get('paid')!;
    expect(type.exampleJson).toBe('{"b":1.10,"2":1e400}');
  });

  test('may have a byte order mark and CRLF, beside files that are no products', () => {
    const text = `\uFEFF${baseText.replaceAll('\n', '\r\n')}`;
    const products = load({ 'shop.json': text, '._shop.json': '\0', 'notes.txt': 'x' });
    expect([...products.keys()]).toEqual(['shop']);
  });

  test('may use a schema of draft 7, with formats', () => {
    const schema = {
      $schema: 'http://json-schema.org/draft-07/schema#',
      properties: { pair: { items: [{ format: 'date' }] } },
    };
    const { findFault } = loadWith(typeWith({ schema })).eventTypes.get('paid')!;
    expect(findFault({ pair: ['2027-01-01'] })).toBeNull();
    expect(findFault({ pair: ['today'] })).toBe('data.pair.0 must match format "date"');
  });

  test("shares $defs, which may refer to each other, and a type's own come first", () => {
    const $defs = {
      money: { type: 'number' },
      line: { properties: { price: { $ref: '#/$defs/money' }, part: { $ref: '#/$defs/line' } } },
    };
    const schema = { $ref: '#/$defs/line' };
    const { eventTypes } = loadWith({
      $defs,
      eventTypes: {
        paid: { description: 'Paid.', schema },
        old: { description: 'Old.', schema: { ...schema, $defs: { money: { type: 'string' } } } },
      },
    });
    const data = { part: { price: '1' } };
    expect(eventTypes.get('paid')!.findFault(data)).toBe('data.part.price must be number');
    expect(eventTypes.get('old')!.findFault(data)).toBeNull();
  });

  test('may have keywords and formats that only annotate', () => {
    const a = { type: 'string', format: 'iban', id: 'a', 'x-unit': 1, $async: true };
    const b = { nullable: true, allOf: [{ type: 'string' }] };
    const c = { nullable: true, type: 'string' };
    const schema = { properties: { a, b, c } };
    const { findFault } = loadWith(typeWith({ schema })).eventTypes.get('paid')!;
    expect(findFault({ a: 'any', b: 'text', c: null })).toBeNull();
    expect(findFault({ a: 1 })).toBe('data.a must be string');
  });

  test.each([
    [{ name: undefined }, 'name: is missing'],
    [{ retentionDay: 3 }, 'retentionDay: is not a known field'],
    [{ summaryMinutes: [7] }, 'summaryMinutes[0]: must divide 60'],
    [{ summaryMinutes: [] }, 'summaryMinutes: needs an interval'],
    [{ modes: ['event', 'event'] }, 'modes: must not repeat'],
    [{ plans: { free: '10' } }, 'plans.free: '],
    [{ plans: {} }, 'plans: must name at least one'],
    [{ headerPrefix: 'My Shop' }, 'headerPrefix: must be'],
    [{ headerPrefix: 'Webhook' }, 'headerPrefix: collides'],
    [typeNamed('a\r\nX: 1'), 'eventTypes["a\\r\\nX: 1"]: must be 1 to 128'],
    [typeNamed('ping'), 'eventTypes.ping: collides'],
    [typeNamed('test'), 'eventTypes.test: collides'],
    [typeNamed('summary'), 'eventTypes.summary: collides'],
    [typeNamed('from'), 'eventTypes.from: collides'],
    [typeNamed('events'), 'eventTypes.events: collides'],
    [{ noun: { singular: 'drop', plural: 'dropped' } }, 'noun.plural: "dropped" collides'],
    [{ batchTypeField: 'at' }, 'batchTypeField: "at" is already'],
    [{ batchTypeField: 'k', batchIdField: 'k' }, 'batchIdField: "k" is already'],
    [typeWith({ fields: ['at'] }), 'eventTypes.paid.fields: "at" collides'],
    [typeWith({ schema: { required: 'a' } }), 'eventTypes.paid.schema.required: must be array'],
    [typeWith({ schema: { $ref: '#/$defs/a' } }), 'eventTypes.paid.schema.$ref: "#/$defs/a" leads'],
    [typeWith({ schema: { $ref: 'other.json' } }), "eventTypes.paid.schema: can't resolve"],
    [
      typeWith({ schema: { not: { pattern: '(' } } }),
      'eventTypes.paid.schema.not.pattern: Invalid',
    ],
    [typeWith({ schema: { enum: [] } }), 'eventTypes.paid.schema.enum: must not be empty'],
    [typeWith({ group: ' ' }), 'eventTypes.paid.group: must not be empty'],
    [{ $defs: { a: { type: 'text' } } }, '$defs.a.type: must be equal to one of'],
    [{ $defs: { a: { $ref: '#/$defs/b' } } }, '$defs.a.$ref: "#/$defs/b" leads'],
    [{ $defs: { a: { $ref: '#/$defs/a' } } }, '$defs.a.$ref: "#/$defs/a" leads back'],
    [
      {
        $defs: { a: { required: ['b'] } },
        ...typeWith({ fields: [], schema: { $ref: '#/$defs/a' } }),
      },
      'eventTypes.paid.schema: "b" is not in',
    ],
    [typeWith({ schema: { required: ['a'] }, example: {} }), 'eventTypes.paid.example: breaks'],
    [
      typeWith({ fields: [], schema: { required: ['a'] } }),
      'eventTypes.paid.schema: "a" is not in',
    ],
    [typeWith({ fields: [], example: { a: 1 } }), 'eventTypes.paid.example: "a" is not in'],
    [{ ...typeWith({ fields: [] }), referenceFields: ['a'] }, 'referenceFields: "a" is in no'],
    [{ translations: { nl: { plans: { pro: 'Pro' } } } }, 'translations.nl.plans.pro: names no'],
  ])('with %j is refused, naming file and field', (changes, message) => {
    expect(() => loadWith(changes)).toThrow(`shop.json: ${message}`);
  });

  test.each([
    ['a trailing comma', baseText.replace(/\n}$/, ',}'), 'cannot be read as JSON in UTF-8'],
    ['Latin-1', Buffer.from(baseText.replace('Paid.', 'Payé'), 'latin1'), 'cannot be read as JSON'],
    [
      'a repeated name',
      baseText.replace('"free"', '"free": 1, "free"'),
      'plans.free: is given twice',
    ],
  ])('with %s is refused', (_, content, message) => {
    expect(() => load({ 'shop.json': content })).toThrow(`shop.json: ${message}`);
  });
});

test('a slip in the JSON is told by its line', () => {
  const content = baseText.replace('"Shop",', '"Shop"');
  expect(() => load({ 'shop.json': content })).toThrow(/shop\.json: .* on line 4$/);
});

test('a folder needs a product, and each id once', () => {
  expect(() => load({})).toThrow('holds no product file');
  expect(() => loadProducts('no-such-folder')).toThrow('no-such-folder');
  expect(() => load({ 'a.json': baseText, 'b.json': baseText })).toThrow(/b\.json: id: .*a\.json/);
});

describe('the JSON Schema for product files', () => {
  const path = 'schemas/product.schema.json';

  test('is published as the loader has it (renew it with vitest --update)', async () => {
    const options = { ...(await resolveConfig(path)), filepath: path };
    const text = await format(JSON.stringify(productFileJsonSchema(), null, 2), options);
    await expect(text).toMatchFileSnapshot(`../../${path}`);
  });

  test('takes the shipped files, and no misspelt one', () => {
    const validate = new Ajv2020().compile(productFileJsonSchema());
    for (const name of ['korzen', 'kennmarq']) {
      expect(validate(JSON.parse(readFileSync(`products/${name}.json`, 'utf8')))).toBe(true);
    }
    expect(validate({ ...base, retentionDay: 3 })).toBe(false);
  });
});
