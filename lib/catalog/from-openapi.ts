// Makes the `$defs` and `eventTypes` of a product file from the webhooks of an OpenAPI document.
import { SetupError } from '@/lib/values/setup-error';
import { findSchemaFaults } from './data-schema';
import { findTypeFaults, wordFault } from './event-type';
import { wireName, type EventTypeEntry } from './product-file';
import type { TypeSetting } from './product-file-rules';
import { withoutLinks } from './product-words';
import { isObject } from '@/lib/values/is-object';
import { followRef, selfContained, visitSchemas, type Schema } from './schema-parts';

const METHODS = ['post', 'put', 'patch', 'get', 'delete'];

interface Conversion {
  types: { $defs: Schema; eventTypes: Record<string, EventTypeEntry> };
  /** What was left out, and why. */
  notes: string[];
}

/** The object itself, or the one that it refers to. Anything else counts as an empty one. */
function resolve(document: Schema, value: unknown, passed: unknown[] = []): Schema {
  if (!isObject(value)) return {};
  if (value.$ref === undefined) return value;
  const target = followRef(document, value.$ref);
  if (target === undefined || passed.includes(target)) {
    throw new SetupError(`${JSON.stringify(value.$ref)} leads nowhere in this document.`);
  }
  return resolve(document, target, [...passed, target]);
}

/** OpenAPI 3.0 has its own ways to allow null and to exclude a bound. */
function modernize(part: Record<string, unknown>): void {
  for (const [flag, bound] of Object.entries({
    exclusiveMinimum: 'minimum',
    exclusiveMaximum: 'maximum',
  })) {
    if (typeof part[flag] === 'boolean') part[flag] = part[flag] ? part[bound] : undefined;
  }
  if (part.nullable !== true || part.type !== undefined) return;
  for (const keyword of ['allOf', 'anyOf', 'oneOf', '$ref'].filter((each) => each in part)) {
    const others = { [keyword]: part[keyword] };
    Object.assign(part, { [keyword]: undefined, nullable: undefined });
    part.anyOf = [others, { type: 'null' }];
    return;
  }
}

function convertSchema(schema: unknown): Record<string, unknown> {
  const copy: unknown = JSON.parse(JSON.stringify(schema));
  visitSchemas(copy, (part) => {
    modernize(part);
    if (typeof part.$ref !== 'string') return;
    part.$ref = part.$ref.replace(/^#\/components\/schemas\//, () => '#/$defs/');
  });
  return JSON.parse(JSON.stringify(copy)) as Record<string, unknown>;
}

/** The first paragraph, on one line. */
function toSentence(text: unknown): string {
  if (typeof text !== 'string') return '';
  const [paragraph = ''] = text.trim().split(/\n\s*\n/);
  return withoutLinks(paragraph).replace(/\s+/g, ' ');
}

/** Its first tag, or else the `issues` of an operation called `issues/opened`. */
function groupOf({ tags, operationId }: Schema): string | undefined {
  const tag: unknown = Array.isArray(tags) ? tags[0] : undefined;
  return toSentence(tag) || /^([^/\s]+)\//.exec(toSentence(operationId))?.[1];
}

function toEntry(document: Schema, name: string, operation: Schema): EventTypeEntry {
  const content = resolve(document, resolve(document, operation.requestBody).content);
  const mediaType = Object.keys(content).find((each) => each.includes('json'));
  const media = resolve(document, content[mediaType ?? '']);
  const [named] = Object.values(resolve(document, media.examples));
  const example = media.example ?? resolve(document, named).value;

  return {
    description: toSentence(operation.description) || toSentence(operation.summary) || name,
    group: groupOf(operation),
    deprecated: operation.deprecated === true ? true : undefined,
    schema: isObject(media.schema) ? convertSchema(media.schema) : undefined,
    example: isObject(example) ? example : undefined,
  };
}

function hasRoundedNumber(value: unknown): boolean {
  if (typeof value === 'number') return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return typeof value === 'object' && value !== null && Object.values(value).some(hasRoundedNumber);
}

/** The entry as far as a product file takes it, or null if it takes none of it. */
function keepSound(
  setting: TypeSetting,
  name: string,
  entry: EventTypeEntry,
  notes: string[],
): EventTypeEntry | null {
  const [fault] = findTypeFaults(setting, name, entry);
  const nameFault =
    wireName.safeParse(name).error?.issues[0] ?? (fault?.path.length ? null : fault);
  if (nameFault) {
    notes.push(`${JSON.stringify(name)} is left out, as its name ${nameFault.message}.`);
    return null;
  }
  if (fault?.path[0] === 'schema') throw new SetupError(wordFault(fault));

  const flaw = hasRoundedNumber(entry.example) ? 'has a number too long to copy' : fault?.message;
  if (flaw === undefined) return entry;
  notes.push(`The example of "${name}" is left out, as it ${flaw}.`);
  return { ...entry, example: undefined };
}

/** Throws a SetupError that names the place at fault. */
export function typesFromOpenapi(document: unknown): Conversion {
  const root = isObject(document) ? document : {};
  const webhooks = Object.entries(resolve(root, root.webhooks ?? root['x-webhooks']));
  if (webhooks.length === 0) throw new SetupError('webhooks: is missing, or empty.');

  const shared = convertSchema({ $defs: resolve(root, root.components).schemas ?? {} }).$defs;
  const setting: TypeSetting = {
    modes: ['event'],
    noun: { singular: 'event', plural: 'events' },
    $defs: isObject(shared) ? shared : {},
  };

  const notes: string[] = [];
  const entries = webhooks.flatMap(([name, webhook]): [string, EventTypeEntry][] => {
    try {
      const item = resolve(root, webhook);
      const operation = METHODS.map((method) => item[method]).find(isObject);
      if (operation === undefined) throw new SetupError('has no operation, such as post.');
      const entry = keepSound(setting, name, toEntry(root, name, operation), notes);
      return entry === null ? [] : [[name, entry]];
    } catch (error) {
      if (!(error instanceof SetupError)) throw error;
      throw new SetupError(wordFault({ path: ['webhooks', name], message: error.message }));
    }
  });

  const allOf = entries.map(([, { schema = {} }]) => schema);
  const $defs = Object(selfContained({ allOf }, setting.$defs).$defs) as Schema;
  const [fault] = findSchemaFaults({ $defs }, {});
  if (fault !== undefined) {
    const path = ['components', 'schemas', ...fault.path.slice(1)];
    throw new SetupError(wordFault({ ...fault, path }));
  }
  return { types: { $defs, eventTypes: Object.fromEntries(entries) }, notes };
}
