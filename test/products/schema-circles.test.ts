import { expect, it } from 'vitest';
import { findSchemaFaults } from '@/lib/catalog/data-schema';

it.each([
  [{ allOf: [{ $ref: '#' }] }, {}],
  [{ $ref: '#/$defs/a' }, { a: { not: { $ref: '#/$defs/b' } }, b: { $ref: '#/$defs/a' } }],
])('refuses %j, which would check one value for ever', (schema, shared) => {
  expect(findSchemaFaults(schema, shared)).toMatchObject([
    { message: expect.stringContaining('leads back to itself') },
  ]);
});

it('takes a schema that comes back for a member, as that of a tree does', () => {
  const tree = { type: 'object', properties: { parent: { anyOf: [{ $ref: '#' }] } } };
  expect(findSchemaFaults(tree, {})).toEqual([]);
});
