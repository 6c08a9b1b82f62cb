// Svix keeps a schema for each version of a type, and checks no message against them. So the newest
// is shown without being enforced, and all that has no place in our types goes in their metadata.
import { z } from 'zod';
import type { Product } from '@/lib/catalog';
import { either, plainName } from './fields';

const DRAFT_7 = 'http://json-schema.org/draft-07/schema#';

const schemasInput = z.record(z.string(), z.looseObject({})).nullish();

export const typeIn = z.object({
  description: z.string(),
  archived: z.boolean().nullish(),
  deprecated: z.boolean().nullish(),
  schemas: schemasInput,
  groupName: z.string().nullish(),
  featureFlags: z.array(plainName).nullish(),
  featureFlag: plainName.nullish(),
});

export type TypeIn = z.output<typeof typeIn>;

export const keptInput = typeIn
  .pick({ description: true, schemas: true, featureFlags: true })
  .partial()
  .catch({});

/** What a whole type has for the fields that it leaves out. */
export const typeDefaults = {
  archived: false,
  deprecated: false,
  schemas: null,
  groupName: null,
  featureFlags: null,
};

/** Versions are numbers, so the oldest comes first. Svix sends the first example of that one. */
function toSchemaFields(schemas: TypeIn['schemas']): object {
  const versions = Object.values(schemas ?? {});
  const newest = versions.at(-1);
  const [example] = versions.flatMap(({ examples }) => (Array.isArray(examples) ? examples : []));
  const isDraft2020 = String(newest?.$schema).includes('2020-12');
  return {
    schema: newest && (isDraft2020 ? newest : { ...newest, $schema: DRAFT_7 }),
    enforce: newest && false,
    example: z.looseObject({}).safeParse(example).data,
  };
}

/** What `wanted` leaves out stays as it is, and so does all that Svix does not know, such as `fields`. */
export function toEntry(product: Product, name: string, wanted: Partial<TypeIn>): object {
  const before = product.eventTypes.get(name) ?? product.archivedTypes.get(name);
  const { description, deprecated, groupName, schemas, featureFlag } = wanted;
  const featureFlags = either(
    wanted.featureFlags,
    typeof featureFlag === 'string' ? [featureFlag] : featureFlag,
  );
  const svix = {
    ...keptInput.parse(before?.metadata?.svix),
    ...(description !== undefined && { description }),
    ...(schemas !== undefined && { schemas }),
    ...(featureFlags !== undefined && { featureFlags }),
  };
  return {
    ...(JSON.parse(before?.addedJson ?? '{}') as object),
    ...(description !== undefined && { description: description.trim() || name }),
    ...(deprecated !== undefined && { deprecated }),
    ...(groupName !== undefined && { group: groupName || null }),
    ...(schemas !== undefined && toSchemaFields(schemas)),
    metadata: { ...before?.metadata, svix },
  };
}
