// Svix's event types are the types that a product gets through the API.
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
import { keptInput, toEntry, typeDefaults, typeIn, type TypeIn } from '@/lib/svix';
import { isRefusal } from '@/lib/values/refusal';
import { jsonAnswer, noContent, type Answer } from '../http/answer';
import { readBody, readQuery, type Call, type Operation } from './call';
import { svixError } from './errors';
import { answerList, pageQuery, stretchOf } from './lists';

/** A type of the product file has no times of its own. */
const NO_TIME = new Date(0);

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

async function save(
  call: Call,
  name: string,
  wanted: Partial<TypeIn>,
  mustBeNew = false,
): Promise<Answer> {
  const { ctx, actor, product } = call;
  const entry = JSON.stringify(toEntry(product, name, wanted));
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
        return await save(call, name, { ...typeDefaults, ...wanted }, true);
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
      save(call, call.params.type, { ...typeDefaults, ...(await readBody(call, typeIn)) }),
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
