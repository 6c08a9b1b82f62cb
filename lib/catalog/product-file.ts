// The shape of a product file. Rules that span several fields are in product-file-rules.ts.
import { z } from 'zod';
import { brandMembers } from './brand';
import { storableText } from '@/lib/values/parse-input';
import { endpointModes, environments } from '@/lib/values/vocabulary';
import { wireFormatMembers } from './wire-format';

const MAX_COUNT = 1_000_000_000;
const YEAR_SECONDS = 365 * 24 * 3600;

const text = storableText.trim().min(1, 'must not be empty');
const seconds = z.int().min(1).max(YEAR_SECONDS);

/** These travel in a header and in URLs, so they are plain ASCII. */
export const wireName = z
  .string()
  .regex(
    /^[A-Za-z0-9][A-Za-z0-9._:/-]{0,127}$/,
    'must be 1 to 128 letters, digits or . _ : / - and start with a letter or digit',
  );

const nounWord = z
  .string()
  .regex(/^[A-Za-z][A-Za-z0-9_-]{0,39}$/, 'must be one word of up to 40 letters, digits, _ or -');

function listOf<Item extends z.ZodType>(item: Item): z.ZodArray<Item> {
  return z
    .array(item)
    .refine((items) => new Set(items).size === items.length, 'must not repeat a value')
    .meta({ uniqueItems: true });
}

function hasMembers(record: object): boolean {
  return Object.keys(record).length > 0;
}

const jsonObject = z.record(z.string(), z.unknown(), 'must be a JSON object');

export const eventTypeEntry = z.strictObject({
  description: text.describe('Shown to customers when they choose types.'),
  group: text
    .optional()
    .describe('The heading that it is listed under. By default, its name up to the first dot.'),
  deprecated: z.boolean().optional().describe('It is still sent, and customers are told to move.'),
  fields: listOf(text)
    .optional()
    .describe(
      'The fields of data that are sent, by name or dotted path. All others are removed before storing.',
    ),
  schema: jsonObject.optional().describe('A JSON Schema that the remaining data must meet.'),
  enforce: z
    .boolean()
    .optional()
    .describe('With false, the schema is only shown, and checks nothing.'),
  example: jsonObject.optional().describe('Data to show, and to send as a test.'),
  metadata: jsonObject
    .optional()
    .describe('Anything of your own. It is kept, and never shown to customers.'),
});

const translation = z.strictObject({
  noun: z.strictObject({ singular: text, plural: text }).optional(),
  plans: z.record(z.string(), text).optional(),
  descriptions: z.record(z.string(), text).optional(),
});

const language = z.string().regex(/^[a-z]{2,3}$/, 'must be a language code such as "nl"');

export const productFile = z
  .strictObject({
    $schema: z.string().optional(),
    id: z
      .string()
      .regex(/^[a-z0-9][a-z0-9_-]{0,63}$/, 'must be 1 to 64 lower-case letters, digits, _ or -')
      .describe('Names the product in the database and in URLs. It cannot change.'),
    name: text.describe('The name that customers see.'),
    ...brandMembers,
    headerPrefix: z
      .string()
      .regex(
        /^[A-Za-z]([A-Za-z0-9-]{0,62}[A-Za-z0-9])?$/,
        'must be letters and digits, with - only between them',
      )
      .describe('Starts the names of the headers, as in <Prefix>-Signature.'),
    secretPrefix: z
      .string()
      .regex(/^[A-Za-z0-9_-]{1,32}$/, 'must be 1 to 32 letters, digits, _ or -')
      .describe('Starts every endpoint secret.'),
    ...wireFormatMembers,
    environments: listOf(z.enum(environments)).min(1),
    modes: listOf(z.enum(endpointModes)).min(1).describe('What an endpoint may choose to get.'),
    noun: z
      .strictObject({ singular: nounWord, plural: nounWord })
      .default({ singular: 'event', plural: 'events' })
      .describe('What the product calls an event. The plural is the type of a batch.'),
    translations: z.record(language, translation).default({}),
    batchTypeField: text.optional().describe("The field that carries each batch item's type."),
    batchIdField: text.optional().describe("The field that carries each batch item's event id."),
    summaryMinutes: listOf(z.literal([1, 2, 3, 4, 5, 6, 10, 12, 15, 20, 30, 60], 'must divide 60'))
      .default([])
      .describe('The intervals that a summary may have.'),
    referenceFields: listOf(text)
      .default([])
      .describe('The searchable fields of data, by name or dotted path.'),
    timeoutSeconds: z.int().min(1).max(60).describe('How long an endpoint has to answer.'),
    retryDelaysSeconds: z.array(seconds).max(100).describe('The wait before each retry.'),
    pauseAfterSeconds: z
      .int()
      .min(0)
      .max(YEAR_SECONDS)
      .nullish()
      .describe('How long an endpoint must have failed before it is paused. Absent: never.'),
    backlogLimit: z
      .int()
      .min(0)
      .max(MAX_COUNT)
      .nullish()
      .describe('How many new events wait for a failing batch endpoint. Absent: all.'),
    plans: z
      .record(wireName, z.int().min(0).max(MAX_COUNT).nullable())
      .refine(hasMembers, 'must name at least one plan')
      .meta({ minProperties: 1, description: 'Events an hour by plan; null for no limit.' }),
    retentionDays: z.int().min(1).max(3650).default(30).describe('How long history is kept.'),
    publicCatalog: z
      .boolean()
      .default(false)
      .describe('Whether anyone may read the types, signing and retries at /catalog/<id>.'),
    $defs: z
      .record(z.string(), z.union([jsonObject, z.boolean()], 'must be a JSON Schema'))
      .default({})
      .describe('Schemas that every type can refer to, as {"$ref": "#/$defs/<name>"}.'),
    eventTypes: z.record(wireName, eventTypeEntry).describe('At least one, unless svixApi is set.'),
  })
  .meta({ title: 'Postbode product file' });

export type ProductFile = z.output<typeof productFile>;
export type EventTypeEntry = z.output<typeof eventTypeEntry>;

/** What is wrong with a product file, and where. */
export interface ProductFault {
  path: readonly PropertyKey[];
  message: string;
}

/** For editors, and for a vendor's own checks. */
export function productFileJsonSchema(): Record<string, unknown> {
  return z.toJSONSchema(productFile, { io: 'input' });
}
