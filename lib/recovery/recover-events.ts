import { cutIntoBatches, MAX_BATCH_BYTES } from '@/lib/destinations/batching';
import type { EventRecord } from '@/lib/destinations/message';
import { productById } from '@/lib/catalog/product';
import {
  countingWindow,
  openWindowOf,
  type OpenWindow,
} from '@/lib/delivery/summaries/summary-window';
import type { Queryable, Row } from '@/lib/platform/database/database';
import type { EndpointWithOrganization } from '@/lib/access/reach';
import type { Context } from '@/lib/context';
import { readQuota, saveQuotasSql, roomIn, spend } from '@/lib/plans/quota';
import { countInSummaries } from '@/lib/delivery/summaries/count-in-summaries';
import { recoverableEventSql } from './recoverable-sql';
import { draftDelivery, type DeliveryDraft } from '@/lib/delivery/draft';
import { draftBatches, takeDropped } from '@/lib/delivery/batches';
import { markSummarized, queueDeliveries } from '@/lib/delivery/store/queue';

const EVENTS_PER_STEP = 500;
const BYTES_PER_STEP = 2 * MAX_BATCH_BYTES;

/** The oldest that the recovery takes up. */
function readUnsent(tx: Queryable, recovery: Row.Recovery, limit: number): Promise<EventRecord[]> {
  return tx.$queryRaw<EventRecord[]>`
    SELECT id, type, at, data
    FROM (
      SELECT event.*, sum(octet_length(data)) OVER (ROWS UNBOUNDED PRECEDING) AS bytes
      FROM (
        SELECT event_id FROM stored_outcomes
        WHERE endpoint_id = ${recovery.endpointId}::uuid AND ${recoverableEventSql(recovery)}
        ORDER BY event_id
        LIMIT ${limit}
      ) outcome
      CROSS JOIN LATERAL (SELECT id, type, at, data FROM events WHERE id = event_id LIMIT 1) event
    ) sized
    WHERE bytes - octet_length(data) < ${BYTES_PER_STEP}`;
}

/** Their own windows are past, so they count in the earliest that is still open. */
async function summarize(
  tx: Queryable,
  { id: endpointId, organizationId }: Row.Endpoint,
  open: OpenWindow,
  events: readonly EventRecord[],
): Promise<void> {
  const counted = events.map(({ id, type, at }) => ({
    eventId: id,
    endpointId,
    organizationId,
    type,
    since: countingWindow(open, at),
  }));
  await countInSummaries(tx, counted);
  await markSummarized(tx, counted);
}

async function draftDeliveries(
  ctx: Context,
  tx: Queryable,
  endpoint: EndpointWithOrganization,
  events: readonly EventRecord[],
  now: Date,
): Promise<DeliveryDraft[]> {
  const product = productById(ctx.products, endpoint.organization.productId);
  if (endpoint.mode === 'batch') {
    const dropped = (await takeDropped(tx, [endpoint.id])).get(endpoint.id) ?? 0;
    return draftBatches(ctx, product, endpoint, cutIntoBatches(product, events), { dropped, now });
  }
  const livemode = endpoint.environment === 'live';
  return events.map((event) =>
    draftDelivery(ctx, product, endpoint, { kind: 'event', event, livemode }, now),
  );
}

/**
 * Sends some events that never had a delivery, in the endpoint's present mode, and returns how
 * many. Call it under `lockEndpoint`.
 */
export async function recoverEvents(
  ctx: Context,
  tx: Queryable,
  endpoint: EndpointWithOrganization,
  recovery: Row.Recovery,
): Promise<number> {
  const now = ctx.clock.now();
  const open = openWindowOf(endpoint);
  const usesQuota = recovery.usesQuota && open === null;
  const quota = await readQuota(tx, ctx.products, endpoint.organizationId, now);

  const events = await readUnsent(
    tx,
    recovery,
    Math.min(EVENTS_PER_STEP, usesQuota ? roomIn(quota) : Infinity),
  );
  if (events.length === 0) return 0;

  if (open === null) {
    const drafts = await draftDeliveries(ctx, tx, endpoint, events, now);
    await queueDeliveries(ctx, tx, drafts, 'recovered', now);
  } else {
    await summarize(tx, endpoint, open, events);
  }
  if (usesQuota) {
    spend(quota, events.length, now);
    await tx.$executeRaw(saveQuotasSql([quota], now));
  }
  return events.length;
}
