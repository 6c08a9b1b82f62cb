// Finding one's way in a JSON Schema, without compiling it.

import { unescape } from 'node:querystring';
import { isObject } from '@/lib/values/is-object';

export type Schema = Readonly<Record<string, unknown>>;
type SchemaPath = readonly (string | number)[];

/** The keywords that hold a schema, or a list of them. */
const NESTING = new Set([
  ...['allOf', 'anyOf', 'oneOf', 'not', 'if', 'then', 'else', 'contentSchema'],
  ...['items', 'prefixItems', 'additionalItems', 'unevaluatedItems', 'contains'],
  ...['additionalProperties', 'unevaluatedProperties', 'propertyNames'],
]);
/** The keywords that hold schemas by name. */
const NAMING = new Set([
  ...['properties', 'patternProperties', 'dependentSchemas', 'dependencies'],
  ...['$defs', 'definitions'],
]);

/** Visits a schema and every schema within it. It follows no reference. */
export function visitSchemas(
  schema: unknown,
  visit: (schema: Record<string, unknown>, path: SchemaPath) => void,
  path: SchemaPath = [],
): void {
  if (!isObject(schema)) return;
  visit(schema, path);
  for (const [keyword, value] of Object.entries(schema)) {
    if (NESTING.has(keyword) && Array.isArray(value)) {
      value.forEach((child, index) => visitSchemas(child, visit, [...path, keyword, index]));
    } else if (NESTING.has(keyword)) {
      visitSchemas(value, visit, [...path, keyword]);
    } else if (NAMING.has(keyword) && isObject(value)) {
      for (const [name, child] of Object.entries(value)) {
        visitSchemas(child, visit, [...path, keyword, name]);
      }
    }
  }
}

/** The steps of a reference such as `#/$defs/money`. Null for any other kind of reference. */
export function pointerSteps(ref: unknown): string[] | null {
  if (typeof ref !== 'string' || !/^#(\/|$)/.test(ref)) return null;
  const steps = ref.split('/').slice(1);
  return steps.map((step) => unescape(step).replaceAll('~1', '/').replaceAll('~0', '~'));
}

/** Undefined if the reference leads nowhere in this document. */
export function followRef(root: Schema, ref: unknown): unknown {
  return pointerSteps(ref)?.reduce<unknown>((value, step) => {
    const holder = Object(value) as Schema;
    return Object.hasOwn(holder, step) ? holder[step] : undefined;
  }, root);
}

/** The schema with all the shared definitions beside its own, which come first. */
export function withDefinitions(schema: Schema, shared: Schema): Schema {
  return { ...schema, $defs: { ...shared, ...(isObject(schema.$defs) ? schema.$defs : {}) } };
}

/** The schema with just those shared definitions that it needs, so that it can stand alone. */
export function selfContained(schema: Schema, shared: Schema): Schema {
  const own = isObject(schema.$defs) ? schema.$defs : {};
  const needed = new Map<string, unknown>();

  function collect({ $ref }: Schema): void {
    const [keyword, name = ''] = pointerSteps($ref) ?? [];
    if (keyword !== '$defs' || needed.has(name)) return;
    if (Object.hasOwn(own, name) || !Object.hasOwn(shared, name)) return;
    needed.set(name, shared[name]);
    visitSchemas(shared[name], collect);
  }

  visitSchemas(schema, collect);
  return needed.size === 0 ? schema : withDefinitions(schema, Object.fromEntries(needed));
}
