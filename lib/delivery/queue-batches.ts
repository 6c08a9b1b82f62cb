import { newUuid } from '@/lib/values/ids';
import type { BatchMessage, EventRecord } from '@/lib/destinations/message';
import type { Product } from '@/lib/catalog/product';
import type { RawSql } from '@/lib/platform/database/database';
import { jsonRows } from '@/lib/platform/database/json-rows';
import type { Context } from '@/lib/context';
import {
  draftDelivery,
  queueDeliveriesSql,
  type DeliveryDraft,
  type Destination,
} from './draft-delivery';

/** Stores deliveries for events that have had none at this endpoint, and links the two. */
export async function queueForEvents(
  tx: RawSql,
  endpointId: string,
  drafts: readonly DeliveryDraft[],
  now: Date,
  options: { background: boolean },
): Promise<void> {
  const links = drafts.map(({ id, eventId, batchEventIds }) => ({
    id,
    eventIds: batchEventIds ?? [eventId],
  }));
  await tx.$executeRaw`
    WITH queued AS (${queueDeliveriesSql(drafts, now, options)})
    UPDATE outcomes
    SET decision = 'queued', delivery_id = link.id, recovered_from = nullif(decision, 'waiting'),
        since = NULL, plan = NULL, cap = NULL
    FROM ${jsonRows(links, { id: 'uuid', eventIds: 'text[]' })} link, unnest("eventIds") linked_id
    WHERE event_id = linked_id AND endpoint_id = ${endpointId}::uuid`;
}

/** Returns the count of dropped events that no batch has reported, and resets it. */
async function takeDropped(tx: RawSql, endpointId: string): Promise<number> {
  const [backlog] = await tx.$queryRaw<{ dropped: number }[]>`
    UPDATE backlogs SET dropped = 0
    FROM (SELECT dropped FROM backlogs WHERE endpoint_id = ${endpointId}::uuid FOR UPDATE) before
    WHERE endpoint_id = ${endpointId}::uuid
    RETURNING before.dropped`;
  return backlog?.dropped ?? 0;
}

/** The first of these batches reports the dropped events. Call it under the lane's lock. */
export async function draftBatches(
  ctx: Context,
  tx: RawSql,
  product: Product,
  endpoint: Destination,
  batches: readonly EventRecord[][],
  now: Date,
): Promise<DeliveryDraft[]> {
  const dropped = batches.length > 0 ? await takeDropped(tx, endpoint.id) : 0;
  return batches.map((events, index) => {
    const message: BatchMessage = {
      kind: 'batch',
      id: newUuid(now),
      events: events.toSorted((first, second) => first.at.getTime() - second.at.getTime()),
      dropped: index === 0 ? dropped : 0,
    };
    return draftDelivery(ctx, product, endpoint, message, now);
  });
}
