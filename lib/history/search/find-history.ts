import type { Actor } from '@/lib/access';
import type { DeliveryView, EndpointLabel, EventView } from '../history';
import { isEventId, isUuid, timeOfEventId, uuidFloor } from '@/lib/values/ids';
import { isShortId } from '../short-id';
import { readListing, toPage, type Listing, type Page } from '@/lib/values/page';
import { addMs, SECOND } from '@/lib/values/time';
import { Prisma, type Queryable } from '@/lib/platform/database/database';
import { readDeliveries } from '../deliveries/read-deliveries';
import { idsByReference, idsWhere } from '../events/find-event-ids';
import { selectEvents } from '../events/list-events';
import { readEvents } from '../events/read-events';
import { countRows, queryIds } from '../newest-ids';
import { readEndpointLabels } from '../read-labels';
import { visibleEndpointIds } from '../visible-rows';
import { folded } from './find-organizations';

const { sql } = Prisma;

const EVENTS_SHOWN = 20;
const ENDPOINTS_SHOWN = 20;
/** No index leads from the end of an id to its row, so only this many of the newest are read. */
export const SHORT_ID_REACH = 1_000_000;

/** By id, reference or idempotency key. */
export async function findEvents(
  db: Queryable,
  actor: Actor,
  term: string,
  cursor: string | undefined,
): Promise<Page<EventView>> {
  const selection = selectEvents(actor, { limit: EVENTS_SHOWN, cursor });
  // The key's index starts with the organization, so this takes one look-up for each.
  const hasKey = sql`
    organization_id = ANY(ARRAY(${selection.owners}))
    AND environment = ANY('{live,test}') AND idempotency_key = ${term}`;

  const byId = isEventId(term) ? await idsWhere(db, selection, sql`id = ${term}`) : [];
  const found =
    byId.length > 0
      ? [byId]
      : await Promise.all([idsByReference(db, selection, term), idsWhere(db, selection, hasKey)]);
  const ids = [...new Set(found.flat())].sort().reverse();
  const page = toPage(ids, EVENTS_SHOWN, (id) => id);
  return { ...page, items: await readEvents(db, page.items) };
}

/** A test in event mode has an event id and no event. Both its ids are of the same moment. */
function isTestWithEventId(eventId: string): Prisma.Sql {
  const at = timeOfEventId(eventId);
  return sql`
    id >= ${uuidFloor(addMs(at, -SECOND))}::uuid AND id < ${uuidFloor(addMs(at, SECOND))}::uuid
    AND kind = 'test' AND event_id = ${eventId}`;
}

/** Holds for the row with this id, given whole or as the dashboard prints it. */
function hasId(term: string): Prisma.Sql {
  return isShortId(term) ? sql`id::text LIKE ${`%${term.slice(1)}`}` : sql`id = ${term}::uuid`;
}

export async function findDeliveries(
  db: Queryable,
  actor: Actor,
  term: string,
): Promise<DeliveryView[]> {
  if (!isUuid(term) && !isEventId(term) && !isShortId(term)) return [];
  const isVisible = sql`(endpoint_id IN (${visibleEndpointIds(actor, {})})) IS TRUE`;
  const rows = isShortId(term)
    ? sql`(SELECT id, endpoint_id FROM deliveries ORDER BY id DESC LIMIT ${SHORT_ID_REACH}) newest`
    : sql`deliveries`;
  const condition = isEventId(term) ? isTestWithEventId(term) : hasId(term);
  const query = sql`SELECT id FROM ${rows} WHERE ${condition} AND ${isVisible}`;
  return readDeliveries(db, await queryIds(db, query));
}

/** By id, external id, a whole value of its metadata, or a part of its description. */
export async function findEndpoints(
  db: Queryable,
  actor: Actor,
  term: string,
  page: number,
): Promise<Listing<EndpointLabel>> {
  const sought = folded(sql`${term}::text`);
  const isExact = sql`(
    ${isUuid(term) || isShortId(term) ? hasId(term) : sql`false`} OR lower(external_id) = lower(${term})
  ) IS TRUE`;
  const found = sql`
    FROM endpoints WHERE id IN (${visibleEndpointIds(actor, {})}) AND (
      ${isExact}
      OR (${sought} <> '' AND strpos(${folded(sql`description`)}, ${sought}) > 0)
      OR EXISTS (SELECT FROM json_each_text(metadata) WHERE lower(value) = lower(${term}))
    )`;
  const total = await countRows(db, found);
  return readListing({ total, page, pageSize: ENDPOINTS_SHOWN }, async ({ skip, take }) => {
    const ids = await queryIds(
      db,
      sql`SELECT id ${found} ORDER BY ${isExact} DESC, id DESC OFFSET ${skip} LIMIT ${take}`,
    );
    const labels = await readEndpointLabels(db, ids);
    return ids.flatMap((id) => labels.get(id) ?? []);
  });
}
