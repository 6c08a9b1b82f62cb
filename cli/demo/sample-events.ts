import { randomInt } from 'node:crypto';
import type { Product } from '@/lib/catalog/product';
import { randomText } from '@/lib/values/random-text';

export interface SampleEvent {
  organization: string;
  type: string;
  data: Record<string, unknown>;
}

/** The type's example with references of its own, so that each event can be searched for. */
function sampleData(product: Product, type: string): Record<string, unknown> | undefined {
  const eventType = product.eventTypes.get(type);
  const example = JSON.parse(eventType?.exampleJson ?? '{}') as Record<string, unknown>;
  const varied = { ...example };
  for (const field of product.referenceFields) {
    const value = example[field];
    if (typeof value === 'string') varied[field] = value.replace(/[a-z\d]*$/i, randomText(12));
  }
  return [varied, example].find((data) => eventType?.findFault(data) === null);
}

/** The types for which the product file gives enough to make an event. */
export function sampleTypes(product: Product): string[] {
  return [...product.eventTypes.keys()].filter((type) => sampleData(product, type) !== undefined);
}

/** Most are of the product's first type, as one type tends to dominate. */
export function sampleEvents(product: Product, organization: string, count: number): SampleEvent[] {
  const types = sampleTypes(product);
  return Array.from({ length: count }, () => {
    const type = types[Math.random() < 0.6 ? 0 : randomInt(types.length)] ?? '';
    return { organization, type, data: sampleData(product, type) ?? {} };
  });
}
