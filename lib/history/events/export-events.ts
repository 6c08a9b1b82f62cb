import type { Readable } from 'node:stream';
import { authorizeKey, type Actor } from '@/lib/access';
import type { EventView, OutcomeView } from '../history';
import { parseInput } from '@/lib/values/parse-input';
import type { Context } from '@/lib/context';
import { CSV_PAGE, streamCsv, type CsvColumns } from '../stream-csv';
import type { OutcomeFilter } from './find-by-outcome';
import { listEventsQuery, readEventPage } from './list-events';

interface EventAtEndpoint {
  event: EventView;
  /** Null where the organization had no endpoints. */
  outcome: OutcomeView | null;
}

const columns: CsvColumns<EventAtEndpoint> = {
  id: ({ event }) => event.id,
  received_at: ({ event }) => event.receivedAt,
  at: ({ event }) => event.at,
  product: ({ event }) => event.organization.productId,
  organization: ({ event }) => event.organization.externalId,
  organization_name: ({ event }) => event.organization.name,
  environment: ({ event }) => event.environment,
  type: ({ event }) => event.type,
  references: ({ event }) => event.references.join(' '),
  endpoint_id: ({ outcome }) => outcome?.endpointId,
  endpoint_origin: ({ outcome }) => outcome?.endpoint.origin,
  outcome: ({ outcome }) => outcome?.outcome,
  delivery_id: ({ outcome }) => outcome?.deliveryId,
  withdrawn_at: ({ event }) => event.withdrawn?.at,
  withdrawn_by: ({ event }) => event.withdrawn?.by,
  erased_at: ({ event }) => event.erased?.at,
};

function rowsOf(event: EventView, filter: OutcomeFilter): EventAtEndpoint[] {
  if (event.outcomes.length === 0) return [{ event, outcome: null }];
  return event.outcomes
    .filter(({ outcome }) => outcome === (filter.outcome ?? outcome))
    .filter(({ endpointId }) => endpointId === (filter.endpoint?.toLowerCase() ?? endpointId))
    .map((outcome) => ({ event, outcome }));
}

/** Every event that the filters match, newest first, with a row for each outcome that they match. */
export function exportEvents(ctx: Context, actor: Actor, query: unknown): Readable {
  authorizeKey(actor, 'read');
  const filter = parseInput(listEventsQuery, query);
  return streamCsv(columns, async (cursor) => {
    const page = await readEventPage(ctx, actor, { ...filter, cursor, limit: CSV_PAGE });
    return { ...page, items: page.items.flatMap((event) => rowsOf(event, filter)) };
  });
}
