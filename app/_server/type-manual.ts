// What the browser gets of a product's types. A large catalog is megabytes, so a page has only the
// list, and asks for a type's fields and example when it is opened.
import { cache } from 'react';
import type { ListedType } from '@/components/catalog/type-groups';
import { notFound } from '@/lib/values/refusal';
import { typeDescription, typeFields, type Product, type TypeField } from '@/lib/catalog';
import { exampleMessage, jsonBody } from '@/lib/destinations';
import { indentJson } from '@/lib/history';

/** A catalog of up to so many types comes whole with its page. */
const SMALL_CATALOG = 20;

export interface TypeManual {
  fields: TypeField[];
  exampleBody: string | null;
}

/** Cached for the request, as React sends an object once however many components are given it. */
export const listedTypes = cache((product: Product, locale: string): ListedType[] =>
  [...product.eventTypes].map(([name, { description, group, deprecated }]) => ({
    name,
    description: typeDescription(product, locale, name) ?? description,
    group,
    deprecated,
  })),
);

/** With a path, it is about that field alone. */
export function typeManual(product: Product, name: string, path: string[], now: Date): TypeManual {
  const type = product.eventTypes.get(name);
  if (type === undefined) throw notFound('event type');

  const fields = typeFields(type, product.$defs, path);
  if (path.length > 0 || type.exampleJson === null) return { fields, exampleBody: null };
  // A summary would not show the type's members, so it is the last choice.
  const mode = product.modes.find((each) => each !== 'summary') ?? 'summary';
  const body = jsonBody(product, exampleMessage(product, mode, name, now));
  return { fields, exampleBody: indentJson(body) };
}

export function manualsWithPage(product: Product, now: Date): Map<string, TypeManual> {
  const names = product.eventTypes.size > SMALL_CATALOG ? [] : [...product.eventTypes.keys()];
  return new Map(names.map((name) => [name, typeManual(product, name, [], now)]));
}
