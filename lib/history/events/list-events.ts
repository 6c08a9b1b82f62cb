import { z } from 'zod';
import { authorizeKey, scopeOf, type Actor } from '@/lib/access';
import type { EventView } from '../history';
import { eventIdFloor, isEventId } from '@/lib/values/ids';
import { toPage, type Page } from '@/lib/values/page';
import { parseInput } from '@/lib/values/parse-input';
import { environments } from '@/lib/values/vocabulary';
import type { Context } from '@/lib/context';
import { historyQuery, idInput, lowestId, optionalFilter } from '../history-query';
import { newestIds, type Selection } from '../newest-ids';
import { visibleOrganizationIds } from '../visible-rows';
import { idsByReference, idsInDelivery } from './find-event-ids';
import { readEvents } from './read-events';

const ABOVE_ALL_IDS = `evt_${'z'.repeat(23)}`;

export const listEventsQuery = historyQuery.extend({
  reference: optionalFilter(z.string()).describe("The value of one of the product's references."),
  delivery: optionalFilter(idInput).describe('Only the events of this batch or summary.'),
  cursor: optionalFilter(
    z.string().refine(isEventId, 'must be the next_cursor of an earlier page'),
  ),
});

type EventFilter = z.output<typeof listEventsQuery>;

export function selectEvents(actor: Actor, filter: EventFilter): Selection {
  const { environment } = scopeOf(actor);
  return {
    table: 'events',
    owners: visibleOrganizationIds(actor, filter),
    states: environment === null ? environments : [environment],
    type: filter.type,
    floor: eventIdFloor(filter.from ?? new Date(0)),
    ceiling: lowestId(ABOVE_ALL_IDS, filter.to && eventIdFloor(filter.to), filter.cursor),
    count: filter.limit + 1,
  };
}

function findIds(ctx: Context, actor: Actor, filter: EventFilter): Promise<string[]> {
  const { delivery, reference } = filter;
  const selection = selectEvents(actor, filter);
  if (delivery !== undefined) return idsInDelivery(ctx, actor, selection, { delivery, reference });
  if (reference !== undefined) return idsByReference(ctx.db, selection, reference);
  return newestIds(ctx.db, selection);
}

export async function readEventPage(
  ctx: Context,
  actor: Actor,
  filter: EventFilter,
): Promise<Page<EventView>> {
  const page = toPage(await findIds(ctx, actor, filter), filter.limit, (id) => id);
  return { ...page, items: await readEvents(ctx.db, page.items) };
}

/** Newest first. The times go by an event's receipt. */
export async function listEvents(
  ctx: Context,
  actor: Actor,
  query: unknown,
): Promise<Page<EventView>> {
  authorizeKey(actor, 'read');
  return readEventPage(ctx, actor, parseInput(listEventsQuery, query));
}
