import { roomIn, spend } from '@/lib/publishing/admission';
import { cutIntoBatches, MAX_BATCH_BYTES } from '@/lib/destinations/batching';
import type { EventRecord } from '@/lib/destinations/message';
import { productById } from '@/lib/catalog/product';
import {
  countingWindow,
  openWindowOf,
  type OpenWindow,
} from '@/lib/delivery/summaries/summary-window';
import type { Queryable, Row } from '@/lib/platform/database/database';
import { jsonRows } from '@/lib/platform/database/json-rows';
import type { EndpointWithOrganization } from '@/lib/access/reach';
import type { Context } from '@/lib/context';
import { draftDelivery, type DeliveryDraft } from '@/lib/delivery/draft-delivery';
import { draftBatches, queueForEvents } from '@/lib/delivery/queue-batches';
import { readOutcomeEvents } from '@/lib/delivery/read-outcome-events';
import { readQuota, saveQuotasSql } from '@/lib/plans/quota';
import { countInSummaries } from '@/lib/delivery/summaries/count-in-summaries';
import { recoverableEventSql } from './recoverable-sql';

const EVENTS_PER_STEP = 500;
const BYTES_PER_STEP = 2 * MAX_BATCH_BYTES;

/** Their own windows are past, so they count in the earliest that is still open. */
async function summarize(
  tx: Queryable,
  endpointId: string,
  open: OpenWindow,
  events: readonly EventRecord[],
): Promise<void> {
  const counted = events.map(({ id, type, at }) => ({
    id,
    endpointId,
    type,
    since: countingWindow(open, at),
  }));
  await countInSummaries(tx, counted);
  await tx.$executeRaw`
    UPDATE outcomes
    SET decision = 'summarized', recovered_from = decision, since = event.since, plan = NULL, cap = NULL
    FROM ${jsonRows(counted, { id: 'text', since: 'timestamptz' })} event
    WHERE event_id = event.id AND endpoint_id = ${endpointId}::uuid`;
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
    return draftBatches(ctx, tx, product, endpoint, cutIntoBatches(product, events), now);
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

  const events = await readOutcomeEvents(tx, endpoint.id, recoverableEventSql(recovery), {
    events: Math.min(EVENTS_PER_STEP, usesQuota ? roomIn(quota) : Infinity),
    bytes: BYTES_PER_STEP,
  });
  if (events.length === 0) return 0;

  if (open === null) {
    const drafts = await draftDeliveries(ctx, tx, endpoint, events, now);
    await queueForEvents(tx, endpoint.id, drafts, now, { background: true });
  } else {
    await summarize(tx, endpoint.id, open, events);
  }
  if (usesQuota) {
    spend(quota, events.length, now);
    await tx.$executeRaw(saveQuotasSql([quota], now));
  }
  return events.length;
}
