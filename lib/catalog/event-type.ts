// A type is checked and read in the same way, whether it is in a file or comes through the API.
import { z } from 'zod';
import { findMember } from '@/lib/values/exact-json';
import { messageOf } from '@/lib/platform/read-error';
import { dataChecker, findSchemaFaults } from './data-schema';
import type { EventType, Product } from './product';
import { wireName, type EventTypeEntry, type ProductFault } from './product-file';
import { findTypeRuleFaults, type TypeSetting } from './product-file-rules';
import type { Schema } from './schema-parts';
import { unknownType } from './product-words';
import { Refusal } from '@/lib/values/refusal';

/** `json` is the entry's own text, which alone has the example's digits and order. */
export function toEventType(entry: EventTypeEntry, json: string, shared: Schema): EventType {
  const enforced = entry.enforce === false ? undefined : entry.schema;
  return {
    description: entry.description,
    group: entry.group ?? null,
    deprecated: entry.deprecated ?? false,
    schema: entry.schema ?? null,
    fields: entry.fields === undefined ? null : new Set(entry.fields),
    findFault: enforced === undefined ? () => null : dataChecker(enforced, shared),
    exampleJson: findMember(json, 'example')?.json ?? null,
    metadata: entry.metadata ?? null,
    addedJson: null,
  };
}

const undeclaredType = toEventType({ description: '' }, '{}', {});

/** The type that an event of this name is held to. With `svixApi`, any well-formed name has one. */
export function typeToPublish(product: Product, name: string): EventType {
  const declared = product.eventTypes.get(name);
  if (declared !== undefined) return declared;
  if (!product.svixApi) throw unknownType(product, name, 'type');

  const [issue] = wireName.safeParse(name).error?.issues ?? [];
  if (issue === undefined) return product.archivedTypes.get(name) ?? undeclaredType;
  throw new Refusal('unknown_type', `type: ${issue.message}`, { field: 'type' });
}

function findDataFaults(
  { schema, example, enforce }: EventTypeEntry,
  shared: Schema,
): ProductFault[] {
  if (schema === undefined) return [];
  const faults = findSchemaFaults(schema, shared);
  if (faults.length > 0 || example === undefined || enforce === false) {
    return faults.map(({ path, message }) => ({ path: ['schema', ...path], message }));
  }

  try {
    const fault = dataChecker(schema, shared)(example);
    if (fault === null) return [];
    return [{ path: ['example'], message: `breaks its own schema: ${fault}` }];
  } catch (error) {
    // A shared definition that it uses is at fault.
    return [{ path: ['schema'], message: messageOf(error) }];
  }
}

/** All that is wrong with a well-formed entry, by the path within it. */
export function findTypeFaults(
  setting: TypeSetting,
  name: string,
  entry: EventTypeEntry,
): ProductFault[] {
  return [...findTypeRuleFaults(setting, name, entry), ...findDataFaults(entry, setting.$defs)];
}

export function wordFault({ path, message }: ProductFault): string {
  return [z.core.toDotPath(path), message].filter(Boolean).join(': ');
}
