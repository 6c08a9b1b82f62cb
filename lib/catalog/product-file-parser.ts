import type { z } from 'zod';
import { compileDataSchema } from './data-schema';
import { sliceMembers } from '@/lib/values/exact-json';
import type { EventType, Product } from './product';
import {
  productFile,
  type EventTypeEntry,
  type ProductFault,
  type ProductFile,
} from './product-file';
import { findRuleFaults } from './product-file-rules';

export type ParsedProduct = { product: Product } | { faults: ProductFault[] };

/** JSON.parse keeps the last of two equal names, which would hide a type pasted over another. */
function findRepeatedNames(objectText: string, path: string[] = []): ProductFault[] {
  const seen = new Set<string>();
  return sliceMembers(objectText).flatMap(({ name, json }) => {
    if (seen.has(name)) return [{ path: [...path, name], message: 'is given twice' }];
    seen.add(name);
    return json.startsWith('{') ? findRepeatedNames(json, [...path, name]) : [];
  });
}

function toFaults(issue: z.core.$ZodIssue): ProductFault[] {
  const { path } = issue;
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map((key) => ({ path: [...path, key], message: 'is not a known field' }));
  }
  if (issue.code === 'invalid_key') return issue.issues.map(({ message }) => ({ path, message }));
  const isMissing = issue.code === 'invalid_type' && issue.input === undefined;
  return [{ path, message: isMissing ? 'is missing' : issue.message }];
}

function membersOf(objectText = '{}'): Map<string, string> {
  return new Map(sliceMembers(objectText).map(({ name, json }) => [name, json]));
}

function compileType(name: string, entry: EventTypeEntry, json?: string): EventType | ProductFault {
  let findFault: EventType['findFault'];
  try {
    findFault = entry.schema === undefined ? () => null : compileDataSchema(entry.schema);
  } catch (error) {
    return { path: ['eventTypes', name, 'schema'], message: (error as Error).message };
  }

  const fault = entry.example === undefined ? null : findFault(entry.example);
  if (fault !== null) {
    return { path: ['eventTypes', name, 'example'], message: `breaks its own schema: ${fault}` };
  }
  return {
    description: entry.description,
    fields: entry.fields === undefined ? null : new Set(entry.fields),
    findFault,
    exampleJson: membersOf(json).get('example') ?? null,
  };
}

function toProduct(file: ProductFile, eventTypes: Product['eventTypes']): Product {
  return {
    ...file,
    translations: new Map(Object.entries(file.translations)),
    batchTypeField: file.batchTypeField ?? null,
    batchIdField: file.batchIdField ?? null,
    pauseAfterSeconds: file.pauseAfterSeconds ?? null,
    backlogLimit: file.backlogLimit ?? null,
    plans: new Map(Object.entries(file.plans)),
    eventTypes,
  };
}

/** Throws a SyntaxError if the text is not JSON. */
export function parseProductFile(text: string): ParsedProduct {
  const parsed = productFile.safeParse(JSON.parse(text), { reportInput: true });
  if (!parsed.success) return { faults: parsed.error.issues.flatMap(toFaults) };

  const file = parsed.data;
  const faults = [...findRepeatedNames(text), ...findRuleFaults(file)];
  const typeTexts = membersOf(membersOf(text).get('eventTypes'));
  const eventTypes = new Map<string, EventType>();
  for (const [name, entry] of Object.entries(file.eventTypes)) {
    const compiled = compileType(name, entry, typeTexts.get(name));
    if ('path' in compiled) faults.push(compiled);
    else eventTypes.set(name, compiled);
  }
  return faults.length > 0 ? { faults } : { product: toProduct(file, eventTypes) };
}
