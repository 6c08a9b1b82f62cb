import type { EventView, Mark, OutcomeView } from '../history';
import type { Actor } from '@/lib/access';
import { outcomeOf, readBatchBlockers, withdrawnOutcomeOf } from '@/lib/delivery';
import { explainFiltered } from '@/lib/filters';
import type { Queryable, Row } from '@/lib/platform/database/database';
import { readDeliveries } from '../deliveries/read-deliveries';
import { readEndpointLabels, toOrganizationLabel } from '../read-labels';
import { isErasedKey } from '@/lib/publishing';
import { readMarks } from './read-marks';

async function readOutcomes(
  db: Queryable,
  eventIds: readonly string[],
): Promise<Map<string, OutcomeView[]>> {
  const rows = await db.$queryRaw<Omit<Row.Outcome, 'organizationId'>[]>`
    SELECT event_id AS "eventId", endpoint_id AS "endpointId", decision, plan, cap,
      recovered_from AS "recoveredFrom",
      CASE WHEN decision = 'cancelled' THEN (
        SELECT deleted_at FROM endpoints WHERE id = outcomes.endpoint_id
      ) ELSE since END AS since,
      CASE WHEN decision = 'summarized' THEN (
        SELECT id FROM deliveries
        WHERE endpoint_id = outcomes.endpoint_id AND window_from = outcomes.since AND NOT is_replaced
        LIMIT 1
      ) ELSE delivery_id END AS "deliveryId"
    FROM outcomes WHERE event_id = ANY(${eventIds}::text[])
    ORDER BY endpoint_id`;

  const endpointIds = rows.map((row) => row.endpointId);
  const deliveryIds = rows.flatMap((row) => row.deliveryId ?? []);
  const waitingAt = rows.filter((row) => row.decision === 'waiting').map((row) => row.endpointId);
  const [endpoints, deliveries, batchBlockers] = await Promise.all([
    readEndpointLabels(db, endpointIds),
    readDeliveries(db, deliveryIds),
    readBatchBlockers(db, [...new Set(waitingAt)]),
  ]);
  const deliveriesById = new Map(deliveries.map((delivery) => [delivery.id, delivery]));

  const outcomes = new Map(eventIds.map((id): [string, OutcomeView[]] => [id, []]));
  for (const { eventId, decision, ...facts } of rows) {
    const endpoint = endpoints.get(facts.endpointId);
    const delivery = deliveriesById.get(facts.deliveryId ?? '') ?? null;
    // Pruning or erasure may be removing this event between the reads.
    if (endpoint === undefined || (decision === 'queued' && delivery === null)) continue;
    const outcome = outcomeOf(decision, delivery);
    const blocker = decision === 'waiting' ? batchBlockers.get(endpoint.id) : delivery?.waitsFor;
    const reasons = { filterReason: null, waitsFor: blocker ?? null };
    outcomes.get(eventId)?.push({ ...facts, ...reasons, endpoint, delivery, outcome });
  }
  return outcomes;
}

/** The mark decides, also while the operation has not yet come to the event. */
function asWithdrawn(view: OutcomeView, { at }: Mark): OutcomeView {
  const outcome = withdrawnOutcomeOf(view.outcome);
  return outcome === 'withdrawn' ? { ...view, outcome, since: at, plan: null, cap: null } : view;
}

/** Newest first. The caller has checked that the actor may see these. */
export async function readEvents(
  db: Queryable,
  ids: readonly string[],
  reader?: Actor,
): Promise<EventView[]> {
  if (ids.length === 0) return [];
  const [events, outcomes, marks] = await Promise.all([
    db.event.findMany({ where: { id: { in: [...ids] } }, orderBy: { id: 'desc' } }),
    readOutcomes(db, ids),
    readMarks(db, ids, reader),
  ]);
  const organizations = await db.organization.findMany({
    where: { id: { in: events.map((event) => event.organizationId) } },
  });
  const labels = new Map(organizations.map((row) => [row.id, toOrganizationLabel(row)]));

  const filtered = events.filter(({ id }) =>
    outcomes.get(id)?.some(({ outcome }) => outcome === 'filtered'),
  );
  for (const [id, reasons] of await explainFiltered(db, filtered)) {
    for (const view of outcomes.get(id) ?? [])
      view.filterReason = reasons.get(view.endpointId) ?? null;
  }

  return events.flatMap(({ organizationId, refs, ...event }) => {
    const organization = labels.get(organizationId);
    if (organization === undefined) return [];
    const { withdrawn = null, erased = null } = marks.get(event.id) ?? {};
    const views = outcomes.get(event.id) ?? [];
    return {
      ...event,
      organization,
      references: refs,
      idempotencyKey: isErasedKey(event.idempotencyKey) ? null : event.idempotencyKey,
      withdrawn,
      erased,
      outcomes: withdrawn === null ? views : views.map((view) => asWithdrawn(view, withdrawn)),
    };
  });
}
