// One step of a read: what the cursor covers is acknowledged, and the next page is handed out.
// Readers that come together share a transaction, so all of them use one connection.
import { productById } from '@/lib/catalog';
import { perContext, type Context } from '@/lib/context';
import {
  acknowledge,
  bodyOf,
  eventIdsOf,
  handOut,
  lockEndpoint,
  readEventRecords,
  redraft,
  takeBackPage,
  takeOutOfQueue,
  tellOfReturnedReaders,
  type HandedOut,
  type LaneBeforeTurn,
} from '@/lib/delivery';
import { coalesce } from '@/lib/platform/coalesce';
import { Prisma, type RawSql } from '@/lib/platform/database/database';
import type { Admitted } from './admit-reader';

/** Counted in the events' data. A single delivery is never much larger. */
const PAGE_BYTES = 1024 * 1024;
/** This bounds the memory of a transaction, and how long it holds its lanes. */
const READERS_AT_ONCE = 25;

interface Turn {
  endpoint: Admitted;
  acknowledged: number;
  limit: number;
}

async function turnLocked(ctx: Context, tx: RawSql, turn: Turn): Promise<HandedOut[]> {
  const { endpoint, acknowledged, limit } = turn;
  const [, deliveries] = await Promise.all([
    acknowledge(tx, endpoint.id, acknowledged, ctx.clock.now()),
    endpoint.isPaused
      ? []
      : handOut(tx, endpoint.id, { limit, maxBytes: PAGE_BYTES, isOrdered: endpoint.ordered }),
  ]);

  const batches = deliveries.filter(({ kind }) => kind === 'batch');
  const events = await readEventRecords(tx, batches.flatMap(eventIdsOf));
  const product = productById(ctx.products, endpoint.productId);
  return deliveries.map((delivery) => {
    const { type, eventAt: at, eventData: data } = delivery;
    const body = bodyOf(product, endpoint.environment === 'live', delivery, (id) =>
      at === null || data === null ? events.get(id) : { id, type, at, data },
    );
    return { ...delivery, body };
  });
}

async function turnPages(ctx: Context, turns: Turn[]): Promise<(HandedOut[] | null)[]> {
  const { pages, logChanges } = await ctx.prepared.$transaction(async (tx) => {
    const lanes = await tx.$queryRaw<(LaneBeforeTurn & { revision: number })[]>`
      SELECT endpoint_id AS id, revision, failing_since AS "failingSince",
        last_delivery_id AS "lastDeliveryId", alerted
      FROM lanes
      WHERE endpoint_id = ANY(${turns.map(({ endpoint }) => endpoint.id)}::uuid[])
      FOR NO KEY UPDATE SKIP LOCKED`;
    const revisions = new Map(lanes.map(({ id, revision }) => [id, revision]));
    const pages = await Promise.all(
      turns.map((turn) => {
        const isAsAdmitted = revisions.get(turn.endpoint.id) === turn.endpoint.revision;
        return isAsAdmitted ? turnLocked(ctx, tx, turn) : Promise.resolve(null);
      }),
    );
    return { pages, logChanges: await tellOfReturnedReaders(ctx, tx, lanes) };
  });
  logChanges();
  return pages;
}

const turnOf = perContext((ctx) =>
  coalesce((turns: Turn[]) => turnPages(ctx, turns), { maxWeight: READERS_AT_ONCE }),
);

/**
 * For deliveries that cannot go as they are. Withdrawn events are taken out, and what was queued as
 * a chat message is drafted anew as JSON.
 */
async function tidy(ctx: Context, admitted: Admitted, unfit: HandedOut[]): Promise<void> {
  const ids = unfit.map(({ id }) => id);
  const withdrawnIds = unfit.filter((each) => each.holdsWithdrawn).map(({ id }) => id);
  await ctx.db.$transaction(async (tx) => {
    const { endpoint } = await lockEndpoint(tx, admitted);
    if (withdrawnIds.length > 0) {
      await takeOutOfQueue(ctx, tx, Prisma.sql`SELECT unnest(${withdrawnIds}::uuid[])`);
      return;
    }

    const originals = await tx.pendingDelivery.findMany({
      where: { id: { in: ids }, format: { not: endpoint.format } },
      omit: { body: true },
      orderBy: { pollPosition: 'asc' },
    });
    const product = productById(ctx.products, admitted.productId);
    await redraft(ctx, tx, product, endpoint, originals, 'asked');
    // What follows them must not get ahead of their successors.
    await takeBackPage(tx, endpoint.id, Math.min(...unfit.map(({ position }) => position)));
  });
}

/**
 * Each delivery comes with the body that a worker would send. Null asks for another try: the
 * endpoint is locked, or has changed since the reader was admitted.
 */
export async function turnPage(ctx: Context, turn: Turn): Promise<HandedOut[] | null> {
  const page = await turnOf(ctx)(turn);
  const unfit = (page ?? []).filter((each) => each.holdsWithdrawn || each.format !== 'json');
  if (unfit.length === 0) return page;

  await tidy(ctx, turn.endpoint, unfit);
  return null;
}
