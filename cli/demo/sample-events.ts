import { randomInt } from 'node:crypto';
import type { Product } from '@/lib/catalog';
import { sliceMembers } from '@/lib/values/exact-json';
import { valuesAt } from '@/lib/values/json-path';
import { randomText } from '@/lib/values/random-text';

export interface SampleEvent {
  organization: string;
  type: string;
  data: Record<string, unknown>;
  channels: string[];
}

/** The type's example with references of its own, so that each event can be searched for. */
function sampleData(product: Product, type: string): Record<string, unknown> | undefined {
  const eventType = product.eventTypes.get(type);
  const example = JSON.parse(eventType?.exampleJson ?? '{}') as Record<string, unknown>;
  const members = sliceMembers(eventType?.exampleJson ?? '{}');
  const references = product.referenceFields.flatMap((field) => valuesAt(members, field));
  const vary = (_name: string, value: unknown): unknown =>
    typeof value === 'string' && references.includes(JSON.stringify(value))
      ? value.replace(/[a-z\d]*$/i, randomText(12))
      : value;
  const varied = JSON.parse(JSON.stringify(example), vary) as Record<string, unknown>;
  return [varied, example].find((data) => eventType?.findFault(data) === null);
}

/** The types for which the product file gives enough to make an event. */
export function sampleTypes(product: Product): string[] {
  return [...product.eventTypes.keys()].filter((type) => sampleData(product, type) !== undefined);
}

/** Asks for the first type's value in a field where another type has another, if there is one. */
export function sampleFilter(product: Product): Record<string, unknown> | null {
  const [first = {}, ...others] = sampleTypes(product).map((type) => sampleData(product, type));
  const telling = Object.entries(first).find(
    ([name, value]) =>
      typeof value === 'string' &&
      /^\w+$/.test(name) &&
      !product.referenceFields.includes(name) &&
      others.some((other) => (other?.[name] ?? value) !== value),
  );
  return telling === undefined ? null : Object.fromEntries([telling]);
}

/** Most are of the product's first type, as one type tends to dominate. */
export function sampleEvents(product: Product, organization: string, count: number): SampleEvent[] {
  const types = sampleTypes(product);
  return Array.from({ length: count }, () => {
    const type = types[Math.random() < 0.6 ? 0 : randomInt(types.length)] ?? '';
    const channels = [Math.random() < 0.7 ? 'europe' : 'americas'];
    return { organization, type, data: sampleData(product, type) ?? {}, channels };
  });
}
