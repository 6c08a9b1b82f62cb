// The paths that the filter builder offers, from the fields that a product's types may send.
import { typeFields, type Product, type TypeField } from '@/lib/catalog';
import { takesType } from '@/lib/values/type-choice';

/** A large catalog has more than anyone would scroll through, and any path can still be typed. */
const MAX_TYPES = 50;
const MAX_FIELDS = 500;

export interface FilterField {
  path: string;
  /** Null where the types differ, or do not say. */
  kind: 'string' | 'number' | 'boolean' | null;
  /** As JSON, if it can only be one of a few. */
  values: string[];
}

function kindOf({ kind }: TypeField): FilterField['kind'] {
  const kinds = kind.split(' | ').filter((each) => each !== 'null');
  if (kinds.length === 0) return null;
  if (kinds.every((each) => each.startsWith('string'))) return 'string';
  if (kinds.every((each) => each.startsWith('boolean'))) return 'boolean';
  return kinds.every((each) => /^(number|integer)/.test(each)) ? 'number' : null;
}

function flatten(fields: TypeField[], prefix = ''): FilterField[] {
  return fields.flatMap((field) => {
    const path = prefix + field.name;
    const kind = kindOf(field);
    const values = kind === 'boolean' ? ['true', 'false'] : field.values;
    return [{ path, kind, values }, ...flatten(field.fields ?? [], `${path}.`)];
  });
}

/** Of the types that the choices take. It is not whole if there are too many of them. */
export function describeFields(
  product: Product,
  choices: readonly string[],
): { fields: FilterField[]; isWhole: boolean } {
  const types = [...product.eventTypes].filter(([name]) => takesType(choices, name));
  const byPath = new Map<string, FilterField>();
  for (const [, type] of types.slice(0, MAX_TYPES)) {
    for (const field of flatten(typeFields(type, product.$defs, []))) {
      const earlier = byPath.get(field.path) ?? field;
      const kind = earlier.kind === field.kind ? field.kind : null;
      const isOpen = earlier.values.length === 0 || field.values.length === 0;
      const values = isOpen ? [] : [...new Set([...earlier.values, ...field.values])];
      byPath.set(field.path, { path: field.path, kind, values });
    }
  }
  const isWhole = types.length <= MAX_TYPES && byPath.size <= MAX_FIELDS;
  return { fields: [...byPath.values()].slice(0, MAX_FIELDS), isWhole };
}

export function listFilterFields(product: Product, choices: readonly string[]): FilterField[] {
  return describeFields(product, choices).fields;
}
