// Sends what an endpoint has missed in the way that it takes today. A delivery that still suits it
// goes again as it was. All else is drafted anew from the stored events.
import type { EndpointWithOrganization } from '@/lib/access';
import { productById } from '@/lib/catalog';
import type { Context } from '@/lib/context';
import {
  countingWindow,
  countInSummaries,
  draftBatches,
  draftDelivery,
  eventIdsOf,
  markEmptied,
  markSummarized,
  openWindowOf,
  queueDeliveries,
  readEventRecords,
  readRemains,
  sendAgain,
  takeDropped,
  type DeliveryDraft,
  type OpenWindow,
} from '@/lib/delivery';
import { cutIntoBatches, MAX_BATCH_BYTES, type EventRecord } from '@/lib/destinations';
import { readQuota, roomIn, saveQuotasSql, spend } from '@/lib/plans';
import type { Queryable, Row } from '@/lib/platform/database/database';
import { groupBy } from '@/lib/values/group-by';

const BYTES_AT_ONCE = 2 * MAX_BATCH_BYTES;

export interface Loss {
  /** Null for a summary. */
  eventId: string | null;
  /** Both null for an event that never had a delivery. */
  deliveryId: string | null;
  endedAt: Date | null;
  /** It has not yet counted against the plan's limit. */
  isMetered: boolean;
  bytes: number;
}

export function deliveryIdsOf(losses: readonly Loss[]): string[] {
  return [...new Set(losses.flatMap(({ deliveryId }) => deliveryId ?? []))];
}

/** The deliveries that are of the endpoint's mode, and all of whose events are among the losses. */
async function findWhole(
  tx: Queryable,
  endpoint: Row.Endpoint,
  losses: readonly Loss[],
): Promise<Set<string>> {
  const deliveries = await tx.endedDelivery.findMany({
    where: { id: { in: deliveryIdsOf(losses) }, kind: endpoint.mode },
    select: { id: true, kind: true, eventId: true, batchEventIds: true },
  });
  const lostWith = groupBy(losses, (loss) => loss.deliveryId ?? '');
  const whole = deliveries.filter(
    (delivery) => eventIdsOf(delivery).length <= (lostWith.get(delivery.id)?.length ?? 0),
  );
  return new Set(whole.map(({ id }) => id));
}

/** The first that fit in memory, and in the plan's room. */
function takeFitting(losses: readonly Loss[], room: number): Loss[] {
  const fitting: Loss[] = [];
  let bytes = 0;
  let metered = 0;
  for (const loss of losses) {
    if (loss.isMetered) metered += 1;
    if (bytes >= BYTES_AT_ONCE || metered > room) break;
    bytes += loss.bytes;
    fitting.push(loss);
  }
  return fitting;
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

async function draftAnew(
  ctx: Context,
  tx: Queryable,
  endpoint: EndpointWithOrganization,
  losses: readonly Loss[],
): Promise<DeliveryDraft[]> {
  const now = ctx.clock.now();
  const product = productById(ctx.products, endpoint.organization.productId);
  const ids = losses.flatMap(({ eventId }) => eventId ?? []);
  const known = await readEventRecords(tx, ids);
  const events = ids.flatMap((id) => known.get(id) ?? []);

  const open = openWindowOf(endpoint);
  if (open !== null) {
    await summarize(tx, endpoint, open, events);
    return [];
  }
  if (endpoint.mode === 'batch') {
    let dropped = (await takeDropped(tx, [endpoint.id])).get(endpoint.id) ?? 0;
    for (const remains of await readRemains(tx, deliveryIdsOf(losses))) dropped += remains.dropped;
    return draftBatches(ctx, product, endpoint, cutIntoBatches(product, events), { dropped, now });
  }
  const livemode = endpoint.environment === 'live';
  return events.map((event) =>
    draftDelivery(ctx, product, endpoint, { kind: 'event', event, livemode }, now),
  );
}

async function sendAnew(
  ctx: Context,
  tx: Queryable,
  endpoint: EndpointWithOrganization,
  losses: readonly Loss[],
): Promise<void> {
  const drafts = await draftAnew(ctx, tx, endpoint, losses);
  await queueDeliveries(ctx, tx, drafts, 'recovered', ctx.clock.now());

  const successorOf = new Map<string | null, string>();
  for (const { id, eventId, batchEventIds = [] } of drafts) {
    for (const held of eventId ? [eventId] : batchEventIds) successorOf.set(held, id);
  }
  const successors = new Map<string, string | null>();
  for (const { deliveryId, eventId } of losses) {
    if (deliveryId !== null) successors.set(deliveryId, successorOf.get(eventId) ?? null);
  }
  await markEmptied(tx, successors);
}

/** Queues some or all, and returns how many. Call it under `lockHistory` and `lockEndpoint`. */
export async function sendLosses(
  ctx: Context,
  tx: Queryable,
  endpoint: EndpointWithOrganization,
  losses: readonly Loss[],
  options: { usesQuota: boolean },
): Promise<number> {
  const whole = await findWhole(tx, endpoint, losses);
  if (whole.size > 0) await sendAgain(ctx, tx, endpoint, [...whole], 'recovered');
  const loose = losses.filter(({ deliveryId }) => deliveryId === null || !whole.has(deliveryId));

  const now = ctx.clock.now();
  const usesQuota = options.usesQuota && endpoint.mode !== 'summary';
  const quota = await readQuota(ctx, tx, endpoint.organizationId, now);
  const fitting = takeFitting(loose, usesQuota ? roomIn(quota) : Infinity);
  if (fitting.length > 0) await sendAnew(ctx, tx, endpoint, fitting);

  const metered = fitting.filter(({ isMetered }) => isMetered).length;
  if (usesQuota && metered > 0) {
    spend(quota, metered, now);
    await tx.$executeRaw(saveQuotasSql([quota], now));
  }
  return losses.length - loose.length + fitting.length;
}
