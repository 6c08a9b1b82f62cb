// Sends what an endpoint has missed in the way that it takes today. A delivery that still suits it
// goes again as it was. All else is drafted anew from the stored events.
import type { EndpointWithOrganization } from '@/lib/access';
import { productById } from '@/lib/catalog';
import type { Context } from '@/lib/context';
import {
  arrangeFor,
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
  untangleBatches,
  type DeliveryDraft,
  type OpenWindow,
} from '@/lib/delivery';
import { cutIntoBatches, MAX_BATCH_BYTES, type EventRecord } from '@/lib/destinations';
import { readQuota, roomIn, saveQuotasSql, spend } from '@/lib/plans';
import type { Queryable, Row } from '@/lib/platform/database/database';
import { groupBy } from '@/lib/values/group-by';
import { kindOfMode } from '@/lib/values/vocabulary';

const BYTES_AT_ONCE = 2 * MAX_BATCH_BYTES;

/** An event, or a summary, that is to be sent once more. */
export interface Sendable {
  /** Null for a summary. */
  eventId: string | null;
  /** Null for an event that never had a delivery. */
  deliveryId: string | null;
  /** It counts against the plan's limit. */
  isMetered: boolean;
  bytes: number;
  /** It has arrived or is on its way, so its outcome and its delivery stay as they are. */
  isBeside?: boolean;
}

export interface Loss extends Sendable {
  /** When its delivery ended. */
  endedAt: Date | null;
}

/** By event: the delivery that carries it, or the start of the window that counts it. */
type Places = Map<string, { deliveryId?: string; since?: Date }>;

export function deliveryIdsOf(losses: readonly { deliveryId?: string | null }[]): string[] {
  return [...new Set(losses.flatMap(({ deliveryId }) => deliveryId ?? []))];
}

/** The deliveries that are of the endpoint's mode, and all of whose events are among the losses. */
async function findWhole(
  tx: Queryable,
  endpoint: Row.Endpoint,
  losses: readonly Loss[],
): Promise<Set<string>> {
  const deliveries = await tx.endedDelivery.findMany({
    where: { id: { in: deliveryIdsOf(losses) }, kind: kindOfMode(endpoint.mode) },
    select: { id: true, kind: true, eventId: true, batchEventIds: true },
  });
  const lostWith = groupBy(losses, (loss) => loss.deliveryId ?? '');
  const whole = deliveries.filter(
    (delivery) => eventIdsOf(delivery).length <= (lostWith.get(delivery.id)?.length ?? 0),
  );
  return new Set(whole.map(({ id }) => id));
}

/** The first that fit in memory, and in the plan's room. */
function takeFitting(losses: readonly Sendable[], room: number): Sendable[] {
  const fitting: Sendable[] = [];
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
  beside: ReadonlySet<string | null>,
): Promise<Places> {
  const counted = events.map(({ id, type, at }) => ({
    eventId: id,
    endpointId,
    organizationId,
    type,
    since: countingWindow(open, at),
  }));
  await countInSummaries(tx, counted);
  await markSummarized(
    tx,
    counted.filter(({ eventId }) => !beside.has(eventId)),
  );
  return new Map(counted.map(({ eventId, since }) => [eventId, { since }]));
}

async function draftAnew(
  ctx: Context,
  tx: Queryable,
  endpoint: EndpointWithOrganization,
  events: readonly EventRecord[],
  lost: readonly Sendable[],
): Promise<DeliveryDraft[]> {
  const now = ctx.clock.now();
  const product = productById(ctx.products, endpoint.organization.productId);
  if (endpoint.mode === 'batch') {
    // A batch whose failure would lose nothing must not be the one that reports dropped events.
    const reporting = lost.length === events.length ? [endpoint.id] : [];
    let dropped = (await takeDropped(tx, reporting)).get(endpoint.id) ?? 0;
    for (const remains of await readRemains(tx, deliveryIdsOf(lost))) dropped += remains.dropped;
    const batches = cutIntoBatches(product, await arrangeFor(tx, endpoint, events));
    return draftBatches(ctx, product, endpoint, batches, { dropped, now });
  }
  const livemode = endpoint.environment === 'live';
  return events.map((event) =>
    draftDelivery(ctx, product, endpoint, { kind: 'event', event, livemode }, now),
  );
}

async function queueAnew(
  ctx: Context,
  tx: Queryable,
  endpoint: EndpointWithOrganization,
  sendables: readonly Sendable[],
): Promise<Places> {
  const ids = sendables.flatMap(({ eventId }) => eventId ?? []);
  const known = await readEventRecords(tx, ids);
  const events = ids.flatMap((id) => known.get(id) ?? []);
  const beside = new Set(sendables.filter((each) => each.isBeside).map((each) => each.eventId));

  const open = openWindowOf(endpoint);
  if (open !== null) return summarize(tx, endpoint, open, events, beside);

  const lost = sendables.filter(({ isBeside }) => !isBeside);
  const drafts = await draftAnew(ctx, tx, endpoint, events, lost);
  const places: Places = new Map();
  for (const draft of drafts) {
    const held = draft.eventId ? [draft.eventId] : (draft.batchEventIds ?? []);
    for (const id of held) places.set(id, { deliveryId: draft.id });
    draft.besideEventIds = held.filter((id) => beside.has(id));
    draft.isRepeat = draft.besideEventIds.length === held.length;
  }
  await queueDeliveries(ctx, tx, drafts, 'recovered', ctx.clock.now());
  return places;
}

/**
 * Drafts and queues the first `count` of the events, as many as fit in memory and in the plan's
 * room. Call it under `lockHistory` and `lockEndpoint`.
 */
export async function sendAnew(
  ctx: Context,
  tx: Queryable,
  endpoint: EndpointWithOrganization,
  sendables: readonly Sendable[],
  options: { usesQuota: boolean },
): Promise<{ count: number; places: Places }> {
  const now = ctx.clock.now();
  const usesQuota = options.usesQuota && endpoint.mode !== 'summary';
  const quota = await readQuota(ctx, tx, endpoint.organizationId, now);
  const fitting = takeFitting(sendables, usesQuota ? roomIn(quota) : Infinity);
  if (fitting.length === 0) return { count: 0, places: new Map() };

  const places = await queueAnew(ctx, tx, endpoint, fitting);
  const successors = new Map<string, string | null>();
  for (const { deliveryId, eventId, isBeside } of fitting) {
    if (deliveryId === null || isBeside) continue;
    successors.set(deliveryId, places.get(eventId ?? '')?.deliveryId ?? null);
  }
  await markEmptied(tx, successors);

  const metered = fitting.filter(({ isMetered }) => isMetered).length;
  if (usesQuota && metered > 0) {
    spend(quota, metered, now);
    await tx.$executeRaw(saveQuotasSql([quota], now));
  }
  return { count: fitting.length, places };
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
  const { count, places } = await sendAnew(ctx, tx, endpoint, loose, options);
  await untangleBatches(ctx, tx, endpoint, [...whole, ...deliveryIdsOf([...places.values()])]);
  return losses.length - loose.length + count;
}
