// Svix keeps a schema for each version of a type, and checks no message against them. So the newest
// is shown without being enforced, and all that has no place in our types goes in their metadata.
import { z } from 'zod';
import { systemActor, type Actor } from '@/lib/access';
import { typesInHistory } from '@/lib/catalog';
import {
  archiveEventType,
  getEventType,
  putEventType,
  readTypeTimes,
  type EventTypeView,
} from '@/lib/installation';
import { isRefusal } from '@/lib/values/refusal';
import { jsonAnswer, noContent, type Answer } from '../http/answer';
import { either, plainName, readBody, readQuery, type Call, type Operation } from './call';
import { svixError } from './errors';
import { answerList, pageQuery, stretchOf } from './lists';

const DRAFT_7 = 'http://json-schema.org/draft-07/schema#';
/** A type of the product file has no times of its own. */
const NO_TIME = new Date(0);

const schemasInput = z.record(z.string(), z.looseObject({})).nullish();

const typeIn = z.object({
  description: z.string(),
  archived: z.boolean().nullish(),
  deprecated: z.boolean().nullish(),
  schemas: schemasInput,
  groupName: z.string().nullish(),
  featureFlags: z.array(plainName).nullish(),
  featureFlag: plainName.nullish(),
});

type TypeIn = z.output<typeof typeIn>;

const keptInput = typeIn
  .pick({ description: true, schemas: true, featureFlags: true })
  .partial()
  .catch({});

const leftOut = {
  archived: false,
  deprecated: false,
  schemas: null,
  groupName: null,
  featureFlags: null,
};

const listQuery = pageQuery.extend({
  include_archived: z.stringbool().default(false),
  with_content: z.stringbool().default(false),
});

/** The portal shows the types to whoever holds a portal token. */
function readerOf({ actor }: Call): Actor {
  return actor.kind === 'portal' ? systemActor : actor;
}

export function findType(call: Call, name: string): EventTypeView {
  return getEventType(call.ctx, readerOf(call), call.product.id, name);
}

function schemasOf({ schema, exampleJson }: EventTypeView): TypeIn['schemas'] {
  if (exampleJson === null) return schema && { 1: schema };
  return { 1: { ...schema, examples: [JSON.parse(exampleJson)] } };
}

async function readTypes(
  call: Call,
  names: string[],
  withSchemas = true,
): Promise<{ name: string }[]> {
  const times = await readTypeTimes(call.ctx, readerOf(call), call.product.id, names);
  return names.map((name) => {
    const view = findType(call, name);
    const kept = keptInput.parse(view.metadata?.svix);
    const { createdAt, updatedAt } = times.find((each) => each.name === name) ?? {};
    return {
      name,
      description: kept.description ?? view.description,
      archived: view.archived,
      deprecated: view.deprecated,
      schemas: withSchemas ? (kept.schemas ?? schemasOf(view)) : null,
      groupName: view.group,
      featureFlags: kept.featureFlags ?? null,
      featureFlag: kept.featureFlags?.[0] ?? null,
      createdAt: (createdAt ?? NO_TIME).toISOString(),
      updatedAt: (updatedAt ?? NO_TIME).toISOString(),
    };
  });
}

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
function toEntry({ product }: Call, name: string, wanted: Partial<TypeIn>): object {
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

async function save(
  call: Call,
  name: string,
  wanted: Partial<TypeIn>,
  mustBeNew = false,
): Promise<Answer> {
  const { ctx, actor, product } = call;
  const entry = JSON.stringify(toEntry(call, name, wanted));
  const options = { mustBeNew, archived: wanted.archived ?? false };
  const { created } = await putEventType(ctx, actor, product.id, name, entry, options);
  const [type] = await readTypes(call, [name]);
  return jsonAnswer(created || mustBeNew ? 201 : 200, type);
}

export const eventTypeOperations: Operation[] = [
  {
    method: 'GET',
    path: '/event-type',
    permission: 'read',
    handle(call: Call): Promise<Answer> {
      const query = readQuery(call, listQuery);
      const names = query.include_archived
        ? typesInHistory(call.product)
        : [...call.product.eventTypes.keys()];
      return answerList(query, {
        usualOrder: 'ascending',
        read: (stretch) => readTypes(call, stretchOf(names, String, stretch), query.with_content),
        iteratorOf: ({ name }) => name,
      });
    },
  },
  {
    method: 'POST',
    path: '/event-type',
    permission: 'manage_event_types',
    async handle(call: Call): Promise<Answer> {
      const { name, ...wanted } = await readBody(call, typeIn.extend({ name: z.string() }));
      try {
        return await save(call, name, { ...leftOut, ...wanted }, true);
      } catch (error) {
        const isTaken =
          isRefusal(error) &&
          error.code === 'conflict' &&
          (error.details.field === 'name' || call.product.eventTypes.has(name));
        throw isTaken ? svixError(409, 'event_type_exists', error.message) : error;
      }
    },
  },
  {
    method: 'GET',
    path: '/event-type/:type',
    permission: 'read',
    async handle(call: Call): Promise<Answer> {
      const [type] = await readTypes(call, [findType(call, call.params.type).name]);
      return jsonAnswer(200, type);
    },
  },
  {
    method: 'PUT',
    path: '/event-type/:type',
    permission: 'manage_event_types',
    handle: async (call) =>
      save(call, call.params.type, { ...leftOut, ...(await readBody(call, typeIn)) }),
  },
  {
    method: 'PATCH',
    path: '/event-type/:type',
    permission: 'manage_event_types',
    async handle(call: Call): Promise<Answer> {
      const wanted = await readBody(call, typeIn.partial());
      const { name, archived } = findType(call, call.params.type);
      return save(call, name, { ...wanted, archived: wanted.archived ?? archived });
    },
  },
  {
    method: 'DELETE',
    path: '/event-type/:type',
    permission: 'manage_event_types',
    async handle(call: Call): Promise<Answer> {
      const { expunge } = readQuery(call, z.object({ expunge: z.stringbool().default(false) }));
      await archiveEventType(call.ctx, call.actor, call.product.id, call.params.type, {
        forget: expunge,
      });
      return noContent;
    },
  },
];
