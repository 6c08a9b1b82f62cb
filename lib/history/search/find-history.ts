import type { Actor } from '@/lib/access/actor';
import type { DeliveryView, EndpointLabel, EventView } from '../history';
import { isEventId, isUuid, timeOfEventId, uuidFloor } from '@/lib/values/ids';
import { toPage, type Page } from '@/lib/values/page';
import { addMs, SECOND } from '@/lib/values/time';
import { Prisma, type Queryable } from '@/lib/platform/database/database';
import { endpointScope } from '@/lib/access/scope';
import { readDeliveries } from '../deliveries/read-deliveries';
import { idsByReference, idsWhere } from '../events/find-event-ids';
import { selectEvents } from '../events/list-events';
import { readEvents } from '../events/read-events';
import { queryIds } from '../newest-ids';
import { labelRelations, toEndpointLabel } from '../read-labels';
import { visibleEndpointIds } from '../visible-rows';

const { sql } = Prisma;

const EVENTS_SHOWN = 20;

/** By id, reference or idempotency key. */
export async function findEvents(
  db: Queryable,
  actor: Actor,
  term: string,
): Promise<Page<EventView>> {
  const selection = selectEvents(actor, { limit: EVENTS_SHOWN });
  const byId = isEventId(term) ? await idsWhere(db, selection, sql`id = ${term}`) : [];
  let ids = byId.length > 0 ? byId : await idsByReference(db, selection, term);
  if (ids.length === 0) {
    // The key's index starts with the organization, so this takes one look-up for each.
    const hasKey = sql`
      organization_id = ANY(ARRAY(${selection.owners}))
      AND environment = ANY('{live,test}') AND idempotency_key = ${term}`;
    ids = await idsWhere(db, selection, hasKey);
  }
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

export async function findDeliveries(
  db: Queryable,
  actor: Actor,
  term: string,
): Promise<DeliveryView[]> {
  if (!isUuid(term) && !isEventId(term)) return [];
  const condition = isUuid(term) ? sql`id = ${term}::uuid` : isTestWithEventId(term);
  const isVisible = sql`(endpoint_id IN (${visibleEndpointIds(actor, {})})) IS TRUE`;
  const query = sql`SELECT id FROM deliveries WHERE ${condition} AND ${isVisible}`;
  return readDeliveries(db, await queryIds(db, query));
}

export async function findEndpoints(
  db: Queryable,
  actor: Actor,
  term: string,
): Promise<EndpointLabel[]> {
  if (!isUuid(term)) return [];
  const endpoints = await db.endpoint.findMany({
    where: { id: term, ...endpointScope(actor) },
    include: labelRelations,
  });
  return endpoints.map(toEndpointLabel);
}
