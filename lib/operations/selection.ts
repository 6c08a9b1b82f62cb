// The one way to say which events an operation is about, and what that means as SQL.
import { z } from 'zod';
import {
  organizationScope,
  reachEndpoint,
  scopeOf,
  type Actor,
  type EndpointWithOrganization,
} from '@/lib/access';
import { typesInHistory } from '@/lib/catalog';
import type { Context } from '@/lib/context';
import { outcomes } from '@/lib/delivery';
import { hasOutcomeSql, hasReference, idInput, visibleOrganizationIds } from '@/lib/history';
import { Prisma, type Row } from '@/lib/platform/database/database';
import { eventIdFloor, isEventId } from '@/lib/values/ids';
import { storableText, timeInput } from '@/lib/values/parse-input';
import { Refusal } from '@/lib/values/refusal';
import { prefixOf } from '@/lib/values/type-choice';

const { sql } = Prisma;

const MAX_TYPES = 100;
const MAX_IDS = 10_000;
const MAX_TEXT_LENGTH = 2000;

/** An empty value is refused, as leaving it out would select more than was meant. */
const filledText = storableText.trim().min(1, 'must not be empty').max(MAX_TEXT_LENGTH);
const eventId = z.string().trim().refine(isEventId, 'must be the id of an event');

export const selectionInput = z.strictObject({
  product: filledText
    .optional()
    .describe('A product id. With an API key, it is the product of that key.'),
  organization: filledText.optional().describe('Only the events of this organization.'),
  types: z
    .array(filledText)
    .min(1, 'must name at least one type')
    .max(MAX_TYPES, `must not name more than ${MAX_TYPES} types`)
    .optional()
    .describe('Only these types, or patterns such as `invoice.*`.'),
  reference: filledText.optional().describe("The value of one of the product's references."),
  ids: z
    .array(eventId)
    .min(1, 'must name at least one event')
    .max(MAX_IDS, `must not name more than ${MAX_IDS} events`)
    .optional()
    .describe('Only these events.'),
  endpoint: idInput
    .optional()
    .describe('Only events that were meant for this endpoint, unless `outcome` is given.'),
  outcome: z
    .enum(outcomes)
    .optional()
    .describe(
      'Only events with this outcome: at `endpoint` if that is given, and otherwise at any.',
    ),
  from: timeInput.nullish().describe('Only events received from this time on.'),
  to: timeInput.nullish().describe('Only events received before this time.'),
  dry_run: z.boolean().default(false).describe('Only count, and show a sample.'),
});

export type SelectionInput = z.output<typeof selectionInput>;

/** What an operation stays within, and so who may see it. Null means no bound. */
export type Bounds = Pick<Row.Operation, 'productId' | 'environment' | 'organizationId'>;

export interface Selected {
  bounds: Bounds;
  /** A condition on a row of `events`. */
  where: Prisma.Sql;
}

export function refuseReversedRange({ from, to }: Pick<SelectionInput, 'from' | 'to'>): void {
  if (!from || !to || to >= from) return;
  throw new Refusal('invalid_request', 'to: must not be before from.', {
    field: 'to',
    reason: 'range_reversed',
  });
}

/** The names of those that are given. A product is no condition, as every key has one. */
export function conditionsIn(wanted: SelectionInput): string[] {
  const given = Object.entries(wanted).filter(([, value]) => value !== undefined && value !== null);
  return given.map(([name]) => name).filter((name) => name !== 'product' && name !== 'dry_run');
}

function refuseWithoutCondition(wanted: SelectionInput): void {
  if (conditionsIn(wanted).length > 0) return;
  throw new Refusal(
    'invalid_request',
    'At least one condition is needed: organization, types, reference, ids, from or to.',
    { reason: 'selection_empty' },
  );
}

async function findOrganization(
  ctx: Context,
  actor: Actor,
  productId: string | undefined,
  externalId: string,
): Promise<Row.Organization> {
  const [found, another] = await ctx.db.organization.findMany({
    where: {
      AND: [{ productId, OR: [{ externalId }, { uid: externalId }] }, organizationScope(actor)],
    },
    take: 2,
  });
  if (found === undefined) {
    throw new Refusal('unknown_organization', 'organization: there is no such organization.', {
      field: 'organization',
    });
  }
  if (another !== undefined) {
    throw new Refusal('invalid_request', 'product: is needed, as several have this organization.', {
      field: 'product',
      reason: 'selection_needs_product',
    });
  }
  return found;
}

export function boundsAt({ organization, environment }: EndpointWithOrganization): Bounds {
  return { productId: organization.productId, environment, organizationId: organization.id };
}

function refuseOtherOrganization(endpoint: EndpointWithOrganization, wanted: SelectionInput): void {
  const { productId, externalId, uid } = endpoint.organization;
  const { product = productId, organization = externalId } = wanted;
  if (product === productId && [externalId, uid].includes(organization)) return;
  throw new Refusal('invalid_request', 'organization: is not that of the endpoint.', {
    field: 'organization',
  });
}

/** A slip of the pen would select nothing, which reads as "there was nothing to do". */
async function refuseUnknownTypes(
  ctx: Context,
  types: readonly string[],
  { productId }: Bounds,
  isInReach: Prisma.Sql,
): Promise<void> {
  const products = [...ctx.products.values()].filter(({ id }) => id === (productId ?? id));
  const known = new Set(products.flatMap(typesInHistory));
  for (const type of types) {
    if (known.has(type) || prefixOf(type) !== null) continue;
    // A type that has left its product's file may still have events.
    const found = await ctx.db.$queryRaw<{ id: string }[]>`
      SELECT id FROM events WHERE ${isInReach} AND type = ${type}
        AND environment = ANY(enum_range(NULL::environment)) LIMIT 1`;
    if (found.length > 0) continue;
    throw new Refusal('unknown_type', `types: there is no type "${type}".`, { field: 'types' });
  }
}

async function boundsOf(ctx: Context, actor: Actor, wanted: SelectionInput): Promise<Bounds> {
  const { productId, environment, organizationIds } = scopeOf(actor);
  if (wanted.endpoint !== undefined) {
    const options = { includeDeleted: true };
    const endpoint = await reachEndpoint(ctx, actor, wanted.endpoint, 'read', options);
    refuseOtherOrganization(endpoint, wanted);
    return { ...boundsAt(endpoint), environment };
  }
  if (wanted.organization === undefined) {
    const organizationId = actor.kind === 'key' ? (organizationIds?.[0] ?? null) : null;
    return { productId: productId ?? wanted.product ?? null, environment, organizationId };
  }
  const organization = await findOrganization(ctx, actor, wanted.product, wanted.organization);
  return { productId: organization.productId, environment, organizationId: organization.id };
}

export function hasTypeSql(choices: readonly string[]): Prisma.Sql {
  const isNamed = sql`events.type = ANY(${choices}::text[])`;
  const prefixes = choices.flatMap((choice) => prefixOf(choice) ?? []);
  return prefixes.length === 0
    ? isNamed
    : sql`(${isNamed} OR events.type ^@ ANY(${prefixes}::text[]))`;
}

/** The events that meet every condition, among those that the actor can see. It does not authorize. */
export async function selectEvents(
  ctx: Context,
  actor: Actor,
  wanted: SelectionInput,
): Promise<Selected> {
  refuseWithoutCondition(wanted);
  refuseReversedRange(wanted);
  const bounds = await boundsOf(ctx, actor, wanted);
  const { environment, organizationId } = bounds;
  const { types, reference, ids, endpoint, outcome, from, to } = wanted;

  const isInReach = sql`events.organization_id IN (${visibleOrganizationIds(actor, wanted)})`;
  await refuseUnknownTypes(ctx, types ?? [], bounds, isInReach);

  const conditions = [isInReach];
  if (organizationId !== null) conditions.push(sql`events.organization_id = ${organizationId}`);
  if (environment) conditions.push(sql`events.environment = ${environment}::environment`);
  if (types) conditions.push(hasTypeSql(types));
  if (reference) conditions.push(hasReference(reference));
  if (ids) conditions.push(sql`events.id = ANY(${ids}::text[])`);
  if (endpoint ?? outcome) conditions.push(hasOutcomeSql({ endpoint, outcome }));
  if (from) conditions.push(sql`events.id >= ${eventIdFloor(from)}`);
  if (to) conditions.push(sql`events.id < ${eventIdFloor(to)}`);
  return { bounds, where: Prisma.join(conditions, ' AND ') };
}

/** The same among the events of an endpoint's organization and environment. */
export async function selectEventsAt(
  ctx: Context,
  actor: Actor,
  endpoint: EndpointWithOrganization,
  wanted: SelectionInput,
): Promise<Selected> {
  refuseWithoutCondition(wanted);
  refuseOtherOrganization(endpoint, wanted);
  const { productId: product, externalId: organization } = endpoint.organization;
  const { where } = await selectEvents(ctx, actor, { ...wanted, product, organization });
  const isOfEnvironment = sql`events.environment = ${endpoint.environment}::environment`;
  return narrow({ bounds: boundsAt(endpoint), where }, isOfEnvironment);
}

/** For what a kind of operation asks of an event besides. */
export function narrow(selected: Selected, condition: Prisma.Sql): Selected {
  return { ...selected, where: sql`${selected.where} AND (${condition})` };
}
