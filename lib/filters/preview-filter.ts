import { z } from 'zod';
import { reachOrganization, scopeOf, type Actor } from '@/lib/access';
import { productById, type Product } from '@/lib/catalog';
import type { Context } from '@/lib/context';
import { ERASED_DATA } from '@/lib/delivery';
import type { Queryable } from '@/lib/platform/database/database';
import { parseInput } from '@/lib/values/parse-input';
import { takesType } from '@/lib/values/type-choice';
import { environments, type Environment, type OrganizationRef } from '@/lib/values/vocabulary';
import { findDoubts, type Doubt } from './doubts';
import { EventFields } from './event-fields';
import { channelsInput, filterInput } from './filter-input';
import { describeFields } from './list-fields';
import { parseFilter } from './parse-filter';
import { takesEvent, type JudgedEvent } from './takes-event';

const EVENTS_TRIED = 100;
const MAX_TYPE_CHOICES = 5000;

export const previewFilterInput = z.strictObject({
  filter: filterInput,
  channels: channelsInput,
  event_types: z
    .array(z.string())
    .max(MAX_TYPE_CHOICES)
    .nullish()
    .describe('Only events of these types or patterns are tried. By default, of all.'),
  environment: z.enum(environments).optional().describe('A key always tries its own.'),
});

export interface FilterPreview {
  tried: number;
  passed: number;
  doubts: Doubt[];
}

/** A field that no type describes is in no doubt once an event has it. */
function doubtsAbout(
  filter: string,
  product: Product,
  choices: string[],
  events: JudgedEvent[],
): Doubt[] {
  const { fields, isWhole } = describeFields(product, choices);
  if (!isWhole) return [];
  const tried = events.map(({ data }) => new EventFields(data));
  return findDoubts(parseFilter(filter), fields).filter(
    ({ path, reason }) => reason !== 'unknown_field' || !tried.some((each) => each.at(path).exists),
  );
}

/** A product with `svixApi` need not declare its types, so this hops through the index for them. */
async function readPublishedTypes(
  db: Queryable,
  organizationId: number,
  environment: Environment | undefined,
): Promise<string[]> {
  const rows = await db.$queryRaw<{ type: string }[]>`
    WITH RECURSIVE types (type) AS (
      SELECT ''::text
      UNION ALL
      SELECT next.type FROM types, LATERAL (
        SELECT type FROM events
        WHERE organization_id = ${organizationId} AND environment = ${environment}::environment
          AND type > types.type
        ORDER BY type LIMIT 1
      ) next
    )
    SELECT type FROM types WHERE type <> ''`;
  return rows.map(({ type }) => type);
}

/** Tries a filter and channels on the organization's newest events, and changes nothing. */
export async function previewFilter(
  ctx: Context,
  actor: Actor,
  ref: OrganizationRef,
  input: unknown,
): Promise<FilterPreview> {
  const organization = await reachOrganization(ctx, actor, ref, 'read');
  const wanted = parseInput(previewFilterInput, input);
  const product = productById(ctx.products, organization.productId);
  const environment = scopeOf(actor).environment ?? wanted.environment ?? product.environments[0];
  const choices = wanted.event_types ?? [];
  const published = await readPublishedTypes(ctx.db, organization.id, environment);
  const types = published.filter((type) => takesType(choices, type));

  // With `type =`, the planner could walk the primary key instead, and hope for an early match.
  const events = await ctx.db.$queryRaw<JudgedEvent[]>`
    SELECT type, channels, data FROM events
    WHERE data <> ${ERASED_DATA} AND id = ANY(ARRAY(
      SELECT id FROM unnest(${types}::text[]) types (name), LATERAL (
        SELECT id FROM events
        WHERE organization_id = ${organization.id} AND environment = ${environment}::environment
          AND type >= name AND type <= name
        ORDER BY type DESC, id DESC LIMIT ${EVENTS_TRIED}
      ) newest
      ORDER BY id DESC LIMIT ${EVENTS_TRIED}
    ))`;

  const { filter = null, channels } = wanted;
  const subscription = { eventTypes: [], channels: channels ?? [], filter };
  const passed = events.filter((event) => takesEvent(subscription, event));
  const doubts = filter === null ? [] : doubtsAbout(filter, product, choices, events);
  return { tried: events.length, passed: passed.length, doubts };
}
