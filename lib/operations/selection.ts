// The one way to say which events an operation is about, and what that means as SQL.
import { z } from 'zod';
import { organizationScope, scopeOf, type Actor } from '@/lib/access';
import type { Context } from '@/lib/context';
import { hasReference, visibleOrganizationIds } from '@/lib/history';
import { Prisma, type Row } from '@/lib/platform/database/database';
import { eventIdFloor, isEventId } from '@/lib/values/ids';
import { storableText, timeInput } from '@/lib/values/parse-input';
import { Refusal } from '@/lib/values/refusal';
import { prefixOf } from '@/lib/values/type-choice';

const { sql } = Prisma;

const MAX_TYPES = 100;
const MAX_IDS = 10_000;

/** An empty value is refused, as leaving it out would select more than was meant. */
const filledText = storableText.trim().min(1, 'must not be empty');
const eventId = z.string().trim().refine(isEventId, 'must be the id of an event');

export const selectionInput = z.strictObject({
  product: filledText.optional().describe('A product id. A key has its own.'),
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

/** A product is no condition, as every key has one. */
function refuseWithoutCondition(wanted: SelectionInput): void {
  const isCondition = ([name, value]: [string, unknown]): boolean =>
    name !== 'product' && name !== 'dry_run' && value !== undefined && value !== null;
  if (Object.entries(wanted).some(isCondition)) return;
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
    where: { AND: [{ productId, externalId }, organizationScope(actor)] },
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

async function boundsOf(ctx: Context, actor: Actor, wanted: SelectionInput): Promise<Bounds> {
  const { productId, environment, organizationIds } = scopeOf(actor);
  if (wanted.organization === undefined) {
    const organizationId = actor.kind === 'key' ? (organizationIds?.[0] ?? null) : null;
    return { productId: productId ?? wanted.product ?? null, environment, organizationId };
  }
  const organization = await findOrganization(ctx, actor, wanted.product, wanted.organization);
  return { productId: organization.productId, environment, organizationId: organization.id };
}

function hasTypeSql(choices: readonly string[]): Prisma.Sql {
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
  const { types, reference, ids, from, to } = wanted;

  const conditions = [sql`events.organization_id IN (${visibleOrganizationIds(actor, wanted)})`];
  if (organizationId !== null) conditions.push(sql`events.organization_id = ${organizationId}`);
  if (environment) conditions.push(sql`events.environment = ${environment}::environment`);
  if (types) conditions.push(hasTypeSql(types));
  if (reference) conditions.push(hasReference(reference));
  if (ids) conditions.push(sql`events.id = ANY(${ids}::text[])`);
  if (from) conditions.push(sql`events.id >= ${eventIdFloor(from)}`);
  if (to) conditions.push(sql`events.id < ${eventIdFloor(to)}`);
  return { bounds, where: Prisma.join(conditions, ' AND ') };
}

/** For what a kind of operation asks of an event besides. */
export function narrow(selected: Selected, condition: Prisma.Sql): Selected {
  return { ...selected, where: sql`${selected.where} AND (${condition})` };
}
