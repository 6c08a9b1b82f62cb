// Waiting events become batches only when those can be sent at once, so behind a rate limit or a
// slow receiver batches grow instead of piling up.
import { productById, type Product } from '@/lib/catalog';
import type { Context } from '@/lib/context';
import {
  cutIntoBatches,
  MAX_BATCH_BYTES,
  MAX_BATCH_EVENTS,
  type BatchMessage,
  type EventRecord,
} from '@/lib/destinations';
import { Prisma, type RawSql } from '@/lib/platform/database/database';
import { jsonRows } from '@/lib/platform/database/json-rows';
import { groupBy } from '@/lib/values/group-by';
import { eventIdFloor, newUuid, timeOfEventId } from '@/lib/values/ids';
import { draftDelivery, type DeliveryDraft, type Recipient } from './draft';
import { hasSharedSql } from './store/hold';
import { lockHeldLanesSql, type HeldLane } from './store/locks';
import type { News } from './store/news';
import { queueDeliveries } from './store/queue';

const MAX_BATCHES_AT_ONCE = 10;
/** More than a batch holds, so that what is read never makes only a part of one. */
const BYTES_PER_ENDPOINT = 2 * MAX_BATCH_BYTES;
const BYTES_AT_ONCE = 8 * MAX_BATCH_BYTES;

/**
 * The endpoint is failing and has a retry ahead, so no new batch is made for it. It reads a row of
 * `lanes` that the statement has named `lane`.
 */
export const isHeldSql = Prisma.sql`(
  lane.failing_since IS NOT NULL AND (
    SELECT true FROM pending_deliveries
    WHERE endpoint_id = lane.endpoint_id AND line <= 'retry' AND failures > 0
    ORDER BY line DESC, due_at DESC
    LIMIT 1
  ) IS NOT NULL
)`;

export interface BatchOrder {
  lane: HeldLane;
  productId: string;
  format: Recipient['format'];
  revision: number;
  /** No waiting event was received before this. */
  from: Date;
  /** The first has waited long enough to go in a batch that is not full. */
  isLate: boolean;
  /** How many batches could be sent. */
  room: number;
}

interface LockedLane {
  id: string;
  revision: number;
  /** Its events go in the order of their acceptance. */
  ordered: boolean;
  isHeld: boolean;
}

export type BatchResult =
  /** `later`: the lane was locked, or its events did not fit beside those of the others. */
  | { kind: 'held' | 'outdated' | 'later' }
  | { kind: 'made'; left: { from: Date; count: number } | null };

/**
 * Returns, by endpoint, the counts of dropped events that no batch has reported, and resets them. A
 * count that a publish is adding to goes with the next batch.
 */
export async function takeDropped(
  tx: RawSql,
  endpointIds: readonly string[],
): Promise<Map<string, number>> {
  const rows = await tx.$queryRaw<{ id: string; dropped: number }[]>`
    UPDATE backlogs SET dropped = 0, held = 0
    FROM (
      SELECT endpoint_id AS id, dropped FROM backlogs
      WHERE endpoint_id = ANY(${endpointIds}::uuid[]) AND (dropped > 0 OR held > 0)
      FOR NO KEY UPDATE SKIP LOCKED
    ) before
    WHERE endpoint_id = before.id
    RETURNING before.id, before.dropped`;
  return new Map(rows.map(({ id, dropped }) => [id, dropped]));
}

/** The first of these batches reports the dropped events. At an ordered endpoint, none is sorted. */
export function draftBatches(
  ctx: Context,
  product: Product,
  endpoint: Recipient,
  batches: readonly EventRecord[][],
  { dropped, now }: { dropped: number; now: Date },
): DeliveryDraft[] {
  return batches.map((events, index) => {
    const message: BatchMessage = {
      kind: 'batch',
      id: newUuid(now),
      events: endpoint.ordered
        ? events
        : events.toSorted((first, second) => first.at.getTime() - second.at.getTime()),
      dropped: index === 0 ? dropped : 0,
    };
    return draftDelivery(ctx, product, endpoint, message, now);
  });
}

/** An event that is past a limit on bytes comes without its data. */
type WaitingRow = Omit<EventRecord, 'data'> & { endpointId: string; data: string | null };

function eventLimitOf({ room }: BatchOrder): number {
  return Math.min(room, MAX_BATCHES_AT_ONCE) * MAX_BATCH_EVENTS + 1;
}

function readWaiting(
  tx: RawSql,
  orders: readonly BatchOrder[],
  isOrdered: (id: string) => boolean,
): Promise<WaitingRow[]> {
  const wanted = jsonRows(
    orders.map((order) => ({
      id: order.lane.id,
      floor: eventIdFloor(order.from),
      limit: eventLimitOf(order),
      ordered: isOrdered(order.lane.id),
    })),
    { id: 'uuid', floor: 'text', limit: 'int', ordered: 'boolean' },
  );
  return tx.$queryRaw<WaitingRow[]>`
    SELECT wanted.id AS "endpointId", event.id, type, at,
      CASE WHEN sum(own_bytes) OVER (ROWS UNBOUNDED PRECEDING) <= ${BYTES_AT_ONCE}::int
        AND own_bytes > 0 THEN data END AS data
    FROM ${wanted} wanted
    CROSS JOIN LATERAL (
      SELECT event.*,
        CASE WHEN sum(octet_length(data)) OVER (ROWS UNBOUNDED PRECEDING) <= ${BYTES_PER_ENDPOINT}::int
          THEN octet_length(data) ELSE 0 END AS own_bytes
      FROM (
        (SELECT event_id FROM waiting_events
         WHERE NOT wanted.ordered AND endpoint_id = wanted.id AND event_id >= wanted.floor
         ORDER BY event_id LIMIT wanted."limit")
        UNION ALL
        (SELECT event_id FROM waiting_events
         WHERE wanted.ordered AND endpoint_id = wanted.id AND order_number IS NOT NULL
         ORDER BY order_number, event_id LIMIT wanted."limit")
      ) waiting
      CROSS JOIN LATERAL (SELECT id, type, at, data FROM events WHERE id = event_id LIMIT 1) event
    ) event`;
}

/** Only the last batch can have room left. It waits for more, unless it is alone and its time is up. */
function chooseBatches(product: Product, order: BatchOrder, rows: WaitingRow[]): EventRecord[][] {
  const events = rows.filter((row): row is WaitingRow & EventRecord => row.data !== null);
  const batches = cutIntoBatches(product, events);
  const isFull = batches.at(-1)?.length === MAX_BATCH_EVENTS;
  const isAllThereIs = batches.length === 1 && events.length === rows.length;
  const ready = isFull || (order.isLate && isAllThereIs) ? batches : batches.slice(0, -1);
  return ready.slice(0, Math.min(order.room, MAX_BATCHES_AT_ONCE));
}

function resultOf(order: BatchOrder, rows: WaitingRow[], batches: EventRecord[][]): BatchResult {
  const rest = rows.slice(batches.flat().length);
  if (rest[0] === undefined) return { kind: 'made', left: null };

  const isCutShort = rows.length === eventLimitOf(order) || rest.some(({ data }) => data === null);
  if (isCutShort && batches.length === 0) return { kind: 'later' };
  const count = isCutShort ? Infinity : rest.length;
  return { kind: 'made', left: { from: timeOfEventId(rest[0].id), count } };
}

/** Makes the batches of any number of endpoints in one transaction, with a result for each order. */
export function makeBatches(
  ctx: Context,
  orders: readonly BatchOrder[],
): Promise<{ results: BatchResult[]; news: News[] }> {
  return ctx.prepared.$transaction(async (tx) => {
    // In poll mode no attempt would ever end a hold.
    const lanes = await tx.$queryRaw<LockedLane[]>`
      WITH ${lockHeldLanesSql(orders.map(({ lane }) => lane))}
      SELECT endpoint_id AS id, revision, ordered,
        mode <> 'poll' AND (${isHeldSql} OR ${hasSharedSql(Prisma.sql`lane.endpoint_id`)}) AS "isHeld"
      FROM lane, LATERAL (SELECT mode, ordered FROM endpoints WHERE id = lane.endpoint_id LIMIT 1) endpoint`;
    const lanesById = new Map(lanes.map((lane) => [lane.id, lane]));
    const isOrdered = (id: string): boolean => lanesById.get(id)?.ordered === true;

    function obstacleTo(order: BatchOrder): BatchResult | null {
      const lane = lanesById.get(order.lane.id);
      if (lane === undefined) return { kind: 'later' };
      if (lane.revision !== order.revision) return { kind: 'outdated' };
      return lane.isHeld ? { kind: 'held' } : null;
    }

    const possible = orders.filter((order) => obstacleTo(order) === null);
    const waiting = groupBy(await readWaiting(tx, possible, isOrdered), (row) => row.endpointId);
    const plans = orders.map((order) => {
      const product = productById(ctx.products, order.productId);
      const rows = waiting.get(order.lane.id) ?? [];
      return { order, product, rows, batches: chooseBatches(product, order, rows) };
    });

    const now = ctx.clock.now();
    const making = plans.filter(({ batches }) => batches.length > 0);
    const droppedAt = await takeDropped(
      tx,
      making.map(({ order }) => order.lane.id),
    );
    const drafts = making.flatMap(({ order: { lane, format }, product, batches }) => {
      const ordered = isOrdered(lane.id);
      const endpoint = { id: lane.id, organizationId: lane.organizationId, format, ordered };
      const dropped = droppedAt.get(lane.id) ?? 0;
      return draftBatches(ctx, product, endpoint, batches, { dropped, now });
    });

    return {
      news: await queueDeliveries(ctx, tx, drafts, 'new', now),
      results: plans.map(
        ({ order, rows, batches }) => obstacleTo(order) ?? resultOf(order, rows, batches),
      ),
    };
  });
}
