// A type's fields as its manual lists them, from its schema, its `fields` and its example. One type
// can have thousands, and a schema can contain itself, so only a part is described at a time.
import type { EventType } from './product';
import { mayLeave } from './product-file-rules';
import { withoutLinks } from './product-words';
import { isObject } from '@/lib/values/is-object';
import { followRef, withDefinitions, type Schema } from './schema-parts';

/** Deeper levels come along with the first while they fit in these. */
const ROWS = 60;
const LEVELS = 3;
const VALUES_SHOWN = 30;

export interface TypeField {
  name: string;
  /** In JSON Schema's words, such as `string (date-time) | null` or `object[]`. */
  kind: string;
  description: string | null;
  isRequired: boolean;
  deprecated: boolean;
  /** As JSON, if it can only be one of a few. */
  values: string[];
  /** Those within it, or within its items. Null if there are some that have to be asked for. */
  fields: TypeField[] | null;
}

/** A value within `data`, with all that is known of it. */
interface Place {
  path: string[];
  schemas: unknown[];
  example: unknown;
  isRequired: boolean;
}

interface Part {
  schema: Schema;
  /** False within one of several alternatives. */
  isCertain: boolean;
}

function listed(value: unknown): unknown[] {
  return value === undefined ? [] : [value].flat();
}

/** The schemas, and all that they refer to or are put together of. */
function partsOf(root: Schema, schemas: unknown[]): Part[] {
  const parts = new Map<Schema, Part>();
  function add(schema: unknown, isCertain: boolean): void {
    if (!isObject(schema) || parts.has(schema)) return;
    parts.set(schema, { schema, isCertain });
    for (const each of [followRef(root, schema.$ref), ...listed(schema.allOf)])
      add(each, isCertain);

    const choices = [...listed(schema.anyOf), ...listed(schema.oneOf)];
    const real = choices.filter((each) => !isObject(each) || each.type !== 'null');
    for (const each of choices) add(each, isCertain && real.length === 1);
  }
  for (const schema of schemas) add(schema, true);
  return [...parts.values()];
}

function itemParts(root: Schema, parts: Part[]): Part[] {
  return partsOf(
    root,
    parts.flatMap(({ schema }) => listed(schema.items)),
  );
}

function kindsOf(parts: Part[]): string[] {
  return parts.flatMap(({ schema: { type, format } }) =>
    listed(type).map((each) =>
      each !== 'null' && typeof format === 'string' ? `${String(each)} (${format})` : String(each),
    ),
  );
}

function kindOfValue(value: unknown): string[] {
  if (value === undefined || value === null) return [];
  return [Array.isArray(value) ? 'array' : typeof value];
}

function describe(root: Schema, { path, schemas, example, isRequired }: Place): TypeField {
  const parts = partsOf(root, schemas);
  const [item, ...otherItems] = new Set(kindsOf(itemParts(root, parts)));
  const stated = kindsOf(parts).map((kind) =>
    kind === 'array' && item !== undefined && otherItems.length === 0 ? `${item}[]` : kind,
  );
  const values = parts.flatMap(({ schema }) =>
    'const' in schema ? [schema.const] : listed(schema.enum),
  );
  const text = parts
    .map(({ schema }) => schema.description)
    .find((each) => typeof each === 'string');

  return {
    name: path.at(-1) ?? '',
    kind: [...new Set(stated.length > 0 ? stated : kindOfValue(example))].join(' | '),
    description: text === undefined ? null : withoutLinks(text),
    isRequired,
    deprecated: parts.some(({ schema, isCertain }) => isCertain && schema.deprecated === true),
    values: values.length > VALUES_SHOWN ? [] : [...new Set(values.map((v) => JSON.stringify(v)))],
    fields: null,
  };
}

function placesWithin(root: Schema, fields: readonly string[] | null, place: Place): Place[] {
  const own = partsOf(root, place.schemas);
  const parts = [...own, ...itemParts(root, own)];
  const properties = parts.map(({ schema }) => schema.properties).filter(isObject);
  const required = parts.flatMap((part) => (part.isCertain ? listed(part.schema.required) : []));
  const example = listed(place.example).find(isObject) ?? {};

  const prefix = place.path.map((name) => `${name}.`).join('');
  const stated = [...properties, example].flatMap((holder) => Object.keys(holder));
  const allowed = (fields ?? [])
    .filter((field) => field.startsWith(prefix))
    .map((field) => field.slice(prefix.length))
    .map((rest) => (stated.includes(rest) ? rest : (rest.split('.')[0] ?? rest)));

  return [...new Set([...stated, ...required.map(String), ...allowed])]
    .filter((name) => fields === null || mayLeave(fields, prefix + name))
    .map((name) => ({
      path: [...place.path, name],
      schemas: properties.filter((each) => Object.hasOwn(each, name)).map((each) => each[name]),
      example: Object.hasOwn(example, name) ? example[name] : undefined,
      isRequired: required.includes(name),
    }));
}

/** The fields of `data`, or of the field at `path`. What `fields` removes is not among them. */
export function typeFields(type: EventType, shared: Schema, path: readonly string[]): TypeField[] {
  const root = withDefinitions(type.schema ?? {}, shared);
  const fields = type.fields && [...type.fields];
  const within = (place: Place): Place[] => placesWithin(root, fields, place);

  const example: unknown = JSON.parse(type.exampleJson ?? '{}');
  let places = within({ path: [], schemas: [root], example, isRequired: true });
  for (const name of path) {
    places = places.filter((place) => place.path.at(-1) === name).flatMap(within);
  }

  const rows = places.map((place) => ({ place, field: describe(root, place) }));
  const first = rows.map(({ field }) => field);
  // Rows are added while this runs, so that each level is done before the next.
  for (const { place, field } of rows) {
    const inner = within(place);
    const fits = rows.length + inner.length <= ROWS && place.path.length < path.length + LEVELS;
    if (inner.length > 0 && !fits) continue;
    const innerRows = inner.map((each) => ({ place: each, field: describe(root, each) }));
    field.fields = innerRows.map((row) => row.field);
    rows.push(...innerRows);
  }
  return first;
}
