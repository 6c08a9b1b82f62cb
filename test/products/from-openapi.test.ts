import { describe, expect, test } from 'vitest';
import { typesFromOpenapi } from '@/lib/catalog/from-openapi';
import { parseProductFile } from '@/lib/catalog/product-file-parser';
import { typeFields, type TypeField } from '@/lib/catalog/type-fields';

const base = {
  id: 'shop',
  name: 'Shop',
  headerPrefix: 'Shop',
  secretPrefix: 'whsec_',
  environments: ['live'],
  modes: ['event'],
  timeoutSeconds: 5,
  retryDelaysSeconds: [],
  plans: { free: null },
};

function productOf(types: object) {
  const parsed = parseProductFile(JSON.stringify({ ...base, ...types }));
  if ('faults' in parsed) throw new Error(JSON.stringify(parsed.faults));
  return parsed.product;
}

const body = (media: object) => ({ content: { 'application/json; charset=utf-8': media } });
const hook = (media: object, more = {}) => ({ post: { requestBody: body(media), ...more } });
const ref = (name: string) => ({ $ref: `#/components/schemas/${name}` });

describe('the webhooks of an OpenAPI document', () => {
  test('become types with just the schemas that they use', () => {
    const { types, notes } = typesFromOpenapi({
      webhooks: { 'order.paid': { $ref: '#/components/pathItems/paid' } },
      components: {
        pathItems: {
          paid: {
            post: {
              summary: 'Paid',
              description: 'An [order](https://shop.example/a)\nwas paid.\n\nMore.',
              tags: ['Orders'],
              deprecated: true,
              requestBody: { $ref: '#/components/requestBodies/order' },
            },
          },
        },
        requestBodies: {
          order: body({
            schema: ref('order'),
            examples: { a: { $ref: '#/components/examples/a' } },
          }),
        },
        examples: { a: { value: { total: 2 } } },
        schemas: {
          order: { properties: { total: ref('money') } },
          money: { type: 'number' },
          unused: {},
        },
      },
    });

    expect(notes).toEqual([]);
    expect(Object.keys(types.$defs)).toEqual(['order', 'money']);
    const type = productOf(types).eventTypes.get('order.paid')!;
    expect(type).toMatchObject({
      description: 'An order was paid.',
      group: 'Orders',
      deprecated: true,
      exampleJson: '{"total":2}',
    });
    expect(type.findFault({ total: '2' })).toBe('data.total must be number');
  });

  test('may be written as version 3.0 has it', () => {
    const properties = {
      buyer: { nullable: true, allOf: [{ type: 'object' }] },
      total: { type: 'number', minimum: 0, exclusiveMinimum: true },
    };
    const { types } = typesFromOpenapi({
      'x-webhooks': { paid: hook({ schema: { properties } }) },
    });
    const { findFault } = productOf(types).eventTypes.get('paid')!;
    expect(findFault({ buyer: null, total: 1 })).toBeNull();
    expect(findFault({ buyer: 1 })).not.toBeNull();
    expect(findFault({ total: 0 })).toBe('data.total must be > 0');
  });

  test('lose only what a product cannot have, and each loss is told', () => {
    const { types, notes } = typesFromOpenapi({
      webhooks: {
        ping: hook({}),
        'new pet': hook({}),
        opened: hook(
          { schema: { required: ['a'] }, example: {} },
          { operationId: 'issues/opened' },
        ),
        large: hook({ example: { id: 2 ** 60 } }),
      },
    });
    expect([...productOf(types).eventTypes]).toMatchObject([
      ['opened', { group: 'issues', exampleJson: null }],
      ['large', { exampleJson: null }],
    ]);
    expect(notes.map((note) => /"(.*?)"/.exec(note)![1])).toEqual([
      'ping',
      'new pet',
      'opened',
      'large',
    ]);
  });

  test.each([
    [{ paths: {} }, 'webhooks: is missing'],
    [{ webhooks: { a: {} } }, 'webhooks.a: has no operation'],
    [{ webhooks: { a: { $ref: 'other.yaml' } } }, 'webhooks.a: "other.yaml" leads nowhere'],
    [{ webhooks: { a: hook({ schema: ref('b') }) } }, 'webhooks.a: schema.$ref: '],
    [
      { webhooks: { a: hook({ schema: ref('b') }) }, components: { schemas: { b: { type: 1 } } } },
      'components.schemas.b.type: ',
    ],
  ])('such as %j are refused by their place', (document, message) => {
    expect(() => typesFromOpenapi(document)).toThrow(message);
  });
});

describe("a type's fields", () => {
  function fieldsOf(entry: object, $defs = {}, path: string[] = []) {
    const product = productOf({ $defs, eventTypes: { paid: { description: 'Paid.', ...entry } } });
    return typeFields(product.eventTypes.get('paid')!, product.$defs, path);
  }
  const outline = (fields: TypeField[] | null, prefix = ''): string[] =>
    fields?.flatMap(({ name, kind, isRequired, fields: inner }) => [
      `${prefix}${name}${isRequired ? '!' : ''} ${kind}`.trim(),
      ...outline(inner, `${prefix}${name}.`),
    ]) ?? [`${prefix}…`];

  test('come from its schema, through references, lists and alternatives', () => {
    const $defs = {
      line: { type: 'object', required: ['sku'], properties: { sku: { type: 'string' } } },
    };
    const schema = {
      allOf: [
        {
          required: ['state'],
          properties: { state: { enum: ['new', 1], description: '[Where](https://a.example).' } },
        },
      ],
      oneOf: [
        { required: ['card'] },
        { properties: { on: { type: ['string', 'null'], format: 'date' } } },
      ],
      properties: { lines: { type: 'array', items: { $ref: '#/$defs/line' } } },
    };
    const fields = fieldsOf({ schema }, $defs);
    expect(outline(fields)).toEqual([
      'lines object[]',
      'lines.sku! string',
      'state!',
      'on string (date) | null',
    ]);
    expect(fields[1]).toMatchObject({ description: 'Where.', values: ['"new"', '1'] });
  });

  test('are those that may leave, also without a schema for them', () => {
    const schema = { properties: { card: {}, buyer: { properties: { id: {}, email: {} } } } };
    const fields = fieldsOf({
      schema,
      fields: ['buyer.id', 'total', 'note'],
      example: { total: 1 },
    });
    expect(outline(fields)).toEqual(['buyer', 'buyer.id', 'total number', 'note']);
  });

  test('are told a part at a time where a schema contains itself', () => {
    const schema = { properties: { parent: { $ref: '#' } } };
    const levels = ['parent', 'parent.parent', 'parent.parent.parent', 'parent.parent.parent.…'];
    expect(outline(fieldsOf({ schema }))).toEqual(levels);
    expect(outline(fieldsOf({ schema }, {}, ['parent', 'parent', 'parent']))).toEqual(levels);
    expect(fieldsOf({ schema }, {}, ['constructor'])).toEqual([]);
  });
});
