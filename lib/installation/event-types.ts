// The types of a product as the API has them. Those of its file can only be read here.
import { z } from 'zod';
import { joinMembers, sliceMembers } from '@/lib/values/exact-json';
import { pageLimit, toPage, type Page } from '@/lib/values/page';
import { parseInput } from '@/lib/values/parse-input';
import { notFound, Refusal } from '@/lib/values/refusal';
import type { Queryable, Row } from '@/lib/platform/database/database';
import {
  changeCatalog,
  eventTypeEntry,
  findTypeFaults,
  selfContained,
  wireName,
  wordFault,
  type EventType,
  type EventTypeEntry,
  type Product,
} from '@/lib/catalog';
import { reachProduct, type Actor } from '@/lib/access';
import { recordChange, type AuditAction } from '@/lib/audit';
import type { Context } from '@/lib/context';

const MAX_ADDED_TYPES = 2000;
const MAX_TYPE_BYTES = 1024 * 1024;
const MAX_TYPE_DEPTH = 64;

export interface EventTypeView extends Omit<EventType, 'findFault' | 'addedJson'> {
  name: string;
  source: 'file' | 'api';
  archived: boolean;
}

export const listEventTypesInput = z.strictObject({
  include_archived: z.stringbool().default(false).describe('Also lists the deleted types.'),
  limit: pageLimit,
  cursor: z.string().optional(),
});

function viewOf(product: Product, name: string): EventTypeView {
  const type = product.eventTypes.get(name) ?? product.archivedTypes.get(name);
  if (type === undefined) throw notFound('event type');
  const { description, group, deprecated, fields, schema, exampleJson, metadata } = type;
  return {
    ...{ name, description, group, deprecated, fields, schema, exampleJson, metadata },
    source: type.addedJson === null ? 'file' : 'api',
    archived: product.archivedTypes.has(name),
  };
}

/** By name, so that a cursor keeps its place while types come and go. */
export function listEventTypes(
  ctx: Context,
  actor: Actor,
  productId: string,
  input: unknown,
): Page<EventTypeView> {
  const product = reachProduct(ctx, actor, productId, 'read');
  const {
    include_archived: withArchived,
    limit,
    cursor = '',
  } = parseInput(listEventTypesInput, input);
  const names = [
    ...product.eventTypes.keys(),
    ...(withArchived ? product.archivedTypes.keys() : []),
  ];
  const following = names.filter((name) => name > cursor).sort();
  const views = following.slice(0, limit + 1).map((name) => viewOf(product, name));
  return toPage(views, limit, ({ name }) => name);
}

/** Its schema comes with the shared definitions that it refers to. */
export function getEventType(
  ctx: Context,
  actor: Actor,
  productId: string,
  name: string,
): EventTypeView {
  const product = reachProduct(ctx, actor, productId, 'read');
  const view = viewOf(product, name);
  return { ...view, schema: view.schema && selfContained(view.schema, product.$defs) };
}

export type TypeTimes = Pick<Row.AddedType, 'name' | 'createdAt' | 'updatedAt'>;

/** Only types that were added through the API have them. */
export async function readTypeTimes(
  ctx: Context,
  actor: Actor,
  productId: string,
  names: string[],
): Promise<TypeTimes[]> {
  reachProduct(ctx, actor, productId, 'read');
  return ctx.db.addedType.findMany({
    where: { productId, name: { in: names } },
    select: { name: true, createdAt: true, updatedAt: true },
  });
}

function refuseOwnType(product: Product, name: string): void {
  if (product.eventTypes.get(name)?.addedJson !== null) return;
  const message = `${name} is in the product file. Change it there, and run postbode products apply.`;
  throw new Refusal('conflict', message);
}

/** Many clients write null for what they leave out. */
function readEntry(text: string): { entry: EventTypeEntry; json: string } {
  if (Buffer.byteLength(text) > MAX_TYPE_BYTES) {
    throw new Refusal(
      'too_large',
      "A type may hold up to 1 MiB. Share schemas in the file's $defs.",
    );
  }
  const isObject = text.trimStart().startsWith('{');
  const members = isObject ? sliceMembers(text).filter(({ json }) => json !== 'null') : [];
  const json = isObject ? joinMembers(members) : text;
  const deep = members.find(({ depth }) => depth > MAX_TYPE_DEPTH);
  if (deep !== undefined) {
    const field = deep.name.slice(0, 100);
    const message = `${field}: is more than ${MAX_TYPE_DEPTH} levels deep.`;
    throw new Refusal('invalid_request', message, { field });
  }
  return { entry: parseInput(eventTypeEntry, JSON.parse(json)), json };
}

function refuseFaults(product: Product, name: string, entry: EventTypeEntry): void {
  const [fault] = findTypeFaults(product, name, entry);
  if (fault === undefined) return;
  const path = fault.path.length === 0 ? ['name'] : fault.path;
  throw new Refusal('invalid_request', wordFault({ ...fault, path }), { field: String(path[0]) });
}

function recordTypeChange(
  ctx: Context,
  tx: Queryable,
  actor: Actor,
  action: AuditAction,
  details: { product: string; type: string },
): Promise<void> {
  return recordChange(tx, actor, { at: ctx.clock.now(), organizationId: null, action, details });
}

/** Refuses a type that `putEventType` would find fault with, and saves nothing. */
export function checkEventType(product: Product, name: string, text: string): void {
  parseInput(z.object({ name: wireName }), { name });
  refuseFaults(product, name, readEntry(text).entry);
}

/**
 * Adds a type, replaces one, or brings an archived one back. It takes the text of a JSON object, as
 * parsing would round the example's numbers.
 */
export async function putEventType(
  ctx: Context,
  actor: Actor,
  productId: string,
  name: string,
  text: string,
  { mustBeNew = false, archived = false } = {},
): Promise<{ type: EventTypeView; created: boolean }> {
  const reach = (): Product => reachProduct(ctx, actor, productId, 'manage_event_types');
  refuseOwnType(reach(), name);
  parseInput(z.object({ name: wireName }), { name });
  const { entry, json } = readEntry(text);

  const created = await changeCatalog(ctx, async (tx, revision) => {
    const product = reach();
    refuseOwnType(product, name);
    refuseFaults(product, name, entry);
    const before = product.eventTypes.get(name);
    if (before !== undefined && mustBeNew) {
      throw new Refusal('conflict', `The type ${name} exists already.`, { field: 'name' });
    }
    if (before?.addedJson === json && !archived) return false;

    const added = [...product.eventTypes.values()].filter(({ addedJson }) => addedJson !== null);
    if (before === undefined && added.length >= MAX_ADDED_TYPES) {
      const message = `A product can have ${MAX_ADDED_TYPES} types beside its file. Delete one first.`;
      throw new Refusal('conflict', message);
    }
    const now = ctx.clock.now();
    const saved = { json, revision, updatedAt: now, archivedAt: archived ? now : null };
    await tx.addedType.upsert({
      where: { productId_name: { productId, name } },
      create: { productId, name, createdAt: now, ...saved },
      update: saved,
    });
    const action = before === undefined ? 'event_type_added' : 'event_type_updated';
    const details = { product: productId, type: name };
    await recordTypeChange(ctx, tx, actor, archived ? 'event_type_archived' : action, details);
    return before === undefined && !product.archivedTypes.has(name);
  });
  return { type: viewOf(reach(), name), created };
}

/**
 * What was published of it is still sent and stays in the history. It is safe to repeat, except with
 * `forget`, which leaves nothing of the type.
 */
export async function archiveEventType(
  ctx: Context,
  actor: Actor,
  productId: string,
  name: string,
  { forget = false } = {},
): Promise<void> {
  const reach = (): Product => reachProduct(ctx, actor, productId, 'manage_event_types');
  refuseOwnType(reach(), name);

  await changeCatalog(ctx, async (tx) => {
    refuseOwnType(reach(), name);
    if (viewOf(reach(), name).archived && !forget) return;
    const where = { productId_name: { productId, name } };
    const now = ctx.clock.now();
    if (forget) await tx.addedType.delete({ where });
    else await tx.addedType.update({ where, data: { archivedAt: now, updatedAt: now } });
    await recordTypeChange(ctx, tx, actor, 'event_type_archived', {
      product: productId,
      type: name,
    });
  });
}
