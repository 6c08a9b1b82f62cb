import { z } from 'zod';
import { authorizeKey, scopeOf, type Actor } from '@/lib/access';
import type { EventView } from '../history';
import { eventIdFloor, isEventId } from '@/lib/values/ids';
import { toPage } from '@/lib/values/page';
import { parseInput } from '@/lib/values/parse-input';
import { environments } from '@/lib/values/vocabulary';
import type { Context } from '@/lib/context';
import { outcomes } from '@/lib/delivery';
import { Prisma } from '@/lib/platform/database/database';
import { historyQuery, idInput, lowestId, optionalFilter } from '../history-query';
import { newestIds, queryIds, type Selection } from '../newest-ids';
import { visibleEndpointIds, visibleOrganizationIds } from '../visible-rows';
import { candidatesFor, isUnusual, searchByOutcome, type SearchedPage } from './find-by-outcome';
import { idsByReference, idsInDelivery } from './find-event-ids';
import { readEvents } from './read-events';

const ABOVE_ALL_IDS = `evt_${'z'.repeat(23)}`;

export const listEventsQuery = historyQuery.extend({
  reference: optionalFilter(z.string()).describe("The value of one of the product's references."),
  delivery: optionalFilter(idInput).describe('Only the events of this batch or summary.'),
  endpoint: optionalFilter(idInput).describe(
    'Only events that were meant for this endpoint, unless `outcome` is given.',
  ),
  outcome: optionalFilter(z.enum(outcomes)).describe(
    'Only events with this outcome: at `endpoint` if that is given, and otherwise at any.',
  ),
  cursor: optionalFilter(
    z.string().refine(isEventId, 'must be the next_cursor of an earlier page'),
  ),
});

type EventFilter = z.output<typeof listEventsQuery>;

export function selectEvents(actor: Actor, filter: EventFilter): Selection {
  const { environment } = scopeOf(actor);
  return {
    table: 'events',
    owners:
      filter.endpoint === undefined
        ? visibleOrganizationIds(actor, filter)
        : Prisma.sql`
            SELECT organization_id FROM endpoints WHERE id IN (${visibleEndpointIds(actor, filter)})`,
    states: environment === null ? environments : [environment],
    type: filter.type,
    floor: eventIdFloor(filter.from ?? new Date(0)),
    ceiling: lowestId(ABOVE_ALL_IDS, filter.to && eventIdFloor(filter.to), filter.cursor),
    count: filter.limit + 1,
  };
}

function findIds(
  ctx: Context,
  actor: Actor,
  { delivery, reference }: EventFilter,
  selection: Selection,
): Promise<string[]> {
  if (delivery !== undefined) return idsInDelivery(ctx, actor, selection, { delivery, reference });
  if (reference !== undefined) return idsByReference(ctx.db, selection, reference);
  return newestIds(ctx.db, selection);
}

async function findPage(
  ctx: Context,
  actor: Actor,
  filter: EventFilter,
): Promise<SearchedPage<string>> {
  const { outcome, endpoint, delivery, reference } = filter;
  const selection = selectEvents(actor, filter);
  if (outcome === undefined && endpoint === undefined) {
    return toPage(await findIds(ctx, actor, filter, selection), filter.limit, (id) => id);
  }
  if (isUnusual(outcome) && delivery === undefined && reference === undefined) {
    const endpointIds = await queryIds(ctx.db, visibleEndpointIds(actor, filter));
    // Either the outcome or the type may be the rarer one, so they take turns to skip ahead.
    return searchByOutcome(ctx.db, selection, filter, (part, round) =>
      filter.type !== undefined && round % 2 === 1
        ? newestIds(ctx.db, part)
        : candidatesFor(ctx.db, part, outcome, endpointIds),
    );
  }
  return searchByOutcome(ctx.db, selection, filter, (part) => findIds(ctx, actor, filter, part));
}

export async function readEventPage(
  ctx: Context,
  actor: Actor,
  filter: EventFilter,
): Promise<SearchedPage<EventView>> {
  const page = await findPage(ctx, actor, filter);
  return { ...page, items: await readEvents(ctx.db, page.items, actor) };
}

/** Newest first. The times go by an event's receipt. */
export async function listEvents(
  ctx: Context,
  actor: Actor,
  query: unknown,
): Promise<SearchedPage<EventView>> {
  authorizeKey(actor, 'read');
  return readEventPage(ctx, actor, parseInput(listEventsQuery, query));
}
