import { createHash } from 'node:crypto';
import type { z } from 'zod';
import { findSchemaFaults } from './data-schema';
import { findTypeFaults, toEventType } from './event-type';
import { joinMembers, sliceMembers } from '@/lib/values/exact-json';
import type { Product } from './product';
import { productFile, type ProductFault, type ProductFile } from './product-file';
import { findRuleFaults } from './product-file-rules';
import { withSvixDefaults } from './wire-format';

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

function toProduct(file: ProductFile, text: string): Product {
  const json = joinMembers(sliceMembers(text));
  const typeTexts = membersOf(membersOf(json).get('eventTypes'));
  const eventTypes = new Map(
    Object.entries(file.eventTypes).map(([name, entry]) => [
      name,
      toEventType(entry, typeTexts.get(name) ?? '{}', file.$defs),
    ]),
  );
  return {
    ...file,
    translations: new Map(Object.entries(file.translations)),
    batchTypeField: file.batchTypeField ?? null,
    batchIdField: file.batchIdField ?? null,
    pauseAfterSeconds: file.pauseAfterSeconds ?? null,
    backlogLimit: file.backlogLimit ?? null,
    plans: new Map(Object.entries(file.plans)),
    eventTypes,
    archivedTypes: new Map(),
    source: { json, digest: createHash('sha256').update(json).digest('hex') },
  };
}

/** Throws a SyntaxError if the text is not JSON. */
export function parseProductFile(text: string): ParsedProduct {
  const parsed = productFile.safeParse(withSvixDefaults(JSON.parse(text)), { reportInput: true });
  if (!parsed.success) return { faults: parsed.error.issues.flatMap(toFaults) };

  const file = parsed.data;
  const faults = [
    ...findRepeatedNames(text),
    ...findRuleFaults(file),
    ...findSchemaFaults({ $defs: file.$defs }, {}),
  ];
  for (const [name, entry] of Object.entries(file.eventTypes)) {
    for (const { path, message } of findTypeFaults(file, name, entry)) {
      faults.push({ path: ['eventTypes', name, ...path], message });
    }
  }
  return faults.length > 0 ? { faults } : { product: toProduct(file, text) };
}

/** For a file that was checked before it was stored. */
export function parseStoredProduct(json: string): Product {
  return toProduct(productFile.parse(withSvixDefaults(JSON.parse(json))), json);
}
