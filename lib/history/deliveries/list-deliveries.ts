import { z } from 'zod';
import { authorizeKey, type Actor } from '@/lib/access';
import type { DeliveryView } from '../history';
import { uuidFloor } from '@/lib/values/ids';
import { toPage, type Page } from '@/lib/values/page';
import { parseInput } from '@/lib/values/parse-input';
import { deliveryStatuses } from '@/lib/values/vocabulary';
import type { Context } from '@/lib/context';
import { historyQuery, idInput, lowestId, optionalFilter } from '../history-query';
import { newestIds } from '../newest-ids';
import { visibleEndpointIds } from '../visible-rows';
import { readDeliveries } from './read-deliveries';

const ABOVE_ALL_IDS = 'ffffffff-ffff-ffff-ffff-ffffffffffff';

export const listDeliveriesQuery = historyQuery.extend({
  endpoint: optionalFilter(idInput).describe('An endpoint id.'),
  status: optionalFilter(z.enum(deliveryStatuses)).describe('Only this status.'),
  cursor: optionalFilter(z.guid('must be the next_cursor of an earlier page')),
});

export type DeliveryFilter = z.output<typeof listDeliveriesQuery>;

export async function readDeliveryPage(
  ctx: Context,
  actor: Actor,
  filter: DeliveryFilter,
): Promise<Page<DeliveryView>> {
  const { from, to, cursor, limit } = filter;
  const ids = await newestIds(ctx.db, {
    table: 'deliveries',
    owners: visibleEndpointIds(actor, filter),
    states: filter.status === undefined ? deliveryStatuses : [filter.status],
    type: filter.type,
    floor: uuidFloor(from ?? new Date(0)),
    ceiling: lowestId(ABOVE_ALL_IDS, to && uuidFloor(to), cursor?.toLowerCase()),
    count: limit + 1,
  });
  const page = toPage(ids, limit, (id) => id);
  return { ...page, items: await readDeliveries(ctx.db, page.items) };
}

/** Newest first. The times go by a delivery's making. */
export async function listDeliveries(
  ctx: Context,
  actor: Actor,
  query: unknown,
): Promise<Page<DeliveryView>> {
  authorizeKey(actor, 'read');
  return readDeliveryPage(ctx, actor, parseInput(listDeliveriesQuery, query));
}
