// A delivery keeps its bytes, and a receiver of one format would refuse those of another. So after
// a change of format, what is still to be sent is drafted anew from its events, under a new id.
import { productById, type Product } from '@/lib/catalog';
import type { Context } from '@/lib/context';
import type { EventRecord, Message } from '@/lib/destinations';
import { Prisma, type Queryable, type Row } from '@/lib/platform/database/database';
import { groupBy } from '@/lib/values/group-by';
import { newUuid } from '@/lib/values/ids';
import {
  draftDelivery,
  eventIdsOf,
  readEventRecords,
  type DeliveryDetails,
  type DeliveryDraft,
  type Recipient,
} from './draft';
import type { Line, Place } from './lines';
import { heldEventsSql, markReplaced } from './store/end';
import { lockAsHolder, type HeldLane } from './store/locks';
import type { News } from './store/news';
import { queueDeliveries } from './store/queue';
import { followReplays, isReplayedRepeatSql } from './store/replays';
import { holdsWithdrawnSql } from './store/withdrawals';

const DELIVERIES_PER_STEP = 200;
const BYTES_PER_STEP = 4 * 1024 * 1024;

type Original = Pick<
  Row.PendingDelivery,
  'id' | 'kind' | 'eventId' | 'batchEventIds' | 'windowFrom' | 'windowTo' | 'details' | 'isRepeat'
>;

/** What the delivery said, as far as its events are still kept. */
function messageOf(
  original: Original,
  known: ReadonlyMap<string, EventRecord>,
  livemode: boolean,
  now: Date,
): Message {
  const { dropped = 0, counts = [] } = (original.details ?? {}) as DeliveryDetails;
  const { windowFrom: from, windowTo: to } = original;
  if (from !== null && to !== null) {
    return { kind: 'summary', id: newUuid(now), from, to, counts: new Map(counts) };
  }

  const events = eventIdsOf(original).flatMap((id) => known.get(id) ?? []);
  if (original.kind === 'event' && events[0] !== undefined) {
    return { kind: 'event', event: events[0], livemode };
  }
  return { kind: 'batch', id: newUuid(now), events, dropped };
}

/** What an ended batch still stands for, after pruning and after recoveries of a part of it. */
export interface Remains {
  eventIds: string[];
  /** Some of its events have gone on without the others. */
  isSplit: boolean;
  /** Some of its events are withdrawn. */
  holdsWithdrawn: boolean;
  /** Its count of dropped events, unless the part that went first has reported that. */
  dropped: number;
}

/** Of those among these ended deliveries that are batches. */
export function readRemains(tx: Queryable, deliveryIds: readonly string[]): Promise<Remains[]> {
  return tx.$queryRaw<Remains[]>`
    SELECT ARRAY(${heldEventsSql}) AS "eventIds", is_split AS "isSplit",
      ${holdsWithdrawnSql('lost')} AS "holdsWithdrawn",
      CASE WHEN is_split THEN 0 ELSE coalesce((details ->> 'dropped')::int, 0) END AS dropped
    FROM ended_deliveries lost
    CROSS JOIN LATERAL (
      SELECT count(*) > 0 AS is_split FROM stored_outcomes
      WHERE event_id = ANY(lost.batch_event_ids) AND endpoint_id = lost.endpoint_id
        AND delivery_id IS DISTINCT FROM lost.id
        AND NOT ${isReplayedRepeatSql(Prisma.sql`stored_outcomes.event_id`)}
    ) moved
    WHERE lost.id = ANY(${deliveryIds}::uuid[]) AND lost.kind = 'batch'`;
}

/** Queues a successor for each, of the same kind and in the endpoint's present format. */
export async function redraft(
  ctx: Context,
  tx: Queryable,
  product: Product,
  endpoint: Recipient & Pick<Row.Endpoint, 'environment'>,
  originals: readonly Original[],
  line: Line,
): Promise<News[]> {
  const now = ctx.clock.now();
  const events = await readEventRecords(tx, originals.flatMap(eventIdsOf));
  const drafts: DeliveryDraft[] = [];
  const replacements = originals.map((original) => {
    const message = messageOf(original, events, endpoint.environment === 'live', now);
    const draft = draftDelivery(ctx, product, endpoint, message, now);
    drafts.push({ ...draft, isRepeat: original.isRepeat });
    return { oldId: original.id, newId: draft.id, eventIds: eventIdsOf(original) };
  });

  const moves = replacements.flatMap(({ eventIds, ...ids }) =>
    eventIds.map((eventId) => ({ ...ids, eventId })),
  );
  const beside = groupBy(await followReplays(tx, moves), ({ deliveryId }) => deliveryId);
  for (const draft of drafts) {
    draft.besideEventIds = beside.get(draft.id)?.map(({ eventId }) => eventId);
  }

  await markReplaced(tx, replacements, now);
  return queueDeliveries(ctx, tx, drafts, line, now);
}

/** For a worker that has met a delivery of an earlier format: it and some that follow in its line. */
export function redraftPending(
  ctx: Context,
  lane: HeldLane,
  { line, from, skip }: { line: Line; from: Place; skip: string[] },
): Promise<News[]> {
  return ctx.db.$transaction(async (tx) => {
    const locked = await lockAsHolder(tx, lane);
    if (locked === null) return [];
    const { endpoint } = locked;

    const found = await tx.pendingDelivery.findMany({
      where: {
        ...{ endpointId: lane.id, line },
        dueAt: { gte: from.dueAt },
        format: { not: endpoint.format },
        id: { notIn: skip },
      },
      omit: { body: true },
      orderBy: [{ dueAt: 'asc' }, { id: 'asc' }],
      take: DELIVERIES_PER_STEP,
    });
    let bytes = 0;
    const originals = found.filter((row) => (bytes += row.bytes) - row.bytes < BYTES_PER_STEP);

    const product = productById(ctx.products, endpoint.organization.productId);
    return redraft(ctx, tx, product, endpoint, originals, line === 'retry' ? 'asked' : line);
  });
}
