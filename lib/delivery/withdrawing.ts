// Brings the queue in line with the marks of withdrawn events. An operation does that for all of
// its events, and a worker for any that it meets first.
import { productById } from '@/lib/catalog';
import type { Context } from '@/lib/context';
import { MAX_BATCH_BYTES } from '@/lib/destinations';
import { Prisma, type Queryable, type Row } from '@/lib/platform/database/database';
import { groupBy } from '@/lib/values/group-by';
import { reviseLanes } from './changes';
import { eventIdsOf } from './draft';
import type { Line, Place } from './lines';
import { redraft } from './redraft';
import { lockAsHolder, lockOrganizations, type HeldLane } from './store/locks';
import {
  carriersSql,
  endWithdrawn,
  retireLosses,
  takeOverPlaces,
  uncountInSummaries,
  withdrawUnsent,
} from './store/withdraw';
import { findWithdrawn, holdsWithdrawnSql } from './store/withdrawals';

const DELIVERIES_PER_STEP = 500;
/** Making a batch again reads all of its events, while the organization is locked. */
const BYTES_PER_STEP = 2 * MAX_BATCH_BYTES;
const BATCHES_PER_STEP = 20;

type Pending = Omit<Row.PendingDelivery, 'body'>;

/** `batches` have only the events that stay. */
async function makeAgain(ctx: Context, tx: Queryable, batches: Pending[]): Promise<void> {
  if (batches.length === 0) return;
  const byEndpoint = groupBy(batches, (batch) => batch.endpointId);
  const endpoints = await tx.endpoint.findMany({
    where: { id: { in: [...byEndpoint.keys()] } },
    include: { organization: true },
  });
  for (const endpoint of endpoints) {
    const product = productById(ctx.products, endpoint.organization.productId);
    await redraft(ctx, tx, product, endpoint, byEndpoint.get(endpoint.id) ?? [], 'new');
  }
  await takeOverPlaces(ctx, tx, batches);
}

/**
 * Ends or makes again the pending ones among the deliveries of a query. Returns whether it did all.
 * The lanes get a new revision, by which a worker knows that an attempt may have been overtaken.
 */
export async function takeOutOfQueue(
  ctx: Context,
  tx: Queryable,
  ids: Prisma.Sql,
): Promise<boolean> {
  const found = await tx.$queryRaw<
    Pick<Pending, 'id' | 'endpointId' | 'organizationId' | 'kind'>[]
  >`
    SELECT id, endpoint_id AS "endpointId", organization_id AS "organizationId", kind
    FROM pending_deliveries WHERE id = ANY(ARRAY(${ids}))`;
  if (found.length === 0) return true;

  const batchIds = found.filter(({ kind }) => kind === 'batch').map(({ id }) => id);
  const batches = await tx.pendingDelivery.findMany({
    where: { id: { in: batchIds.slice(0, BATCHES_PER_STEP) } },
    omit: { body: true },
  });
  let bytes = 0;
  const fitting = batches.filter((batch) => (bytes += batch.bytes) - batch.bytes < BYTES_PER_STEP);
  const withdrawn = await findWithdrawn(tx, fitting.flatMap(eventIdsOf));
  const rests = fitting.map((batch) => ({
    ...batch,
    batchEventIds: batch.batchEventIds.filter((id) => !withdrawn.has(id)),
  }));

  const ending = [
    ...found.filter(({ kind }) => kind !== 'batch'),
    ...rests.filter(({ batchEventIds }) => batchEventIds.length === 0),
  ];
  await endWithdrawn(
    tx,
    ending.map(({ id }) => id),
    ctx.clock.now(),
  );
  await makeAgain(
    ctx,
    tx,
    rests.filter(({ batchEventIds }) => batchEventIds.length > 0),
  );
  await reviseLanes(ctx, tx, found);
  return fitting.length === batchIds.length;
}

/**
 * Settles marked events of any organizations. Returns false if some of their batches are left for
 * another call. Call it under `lockHistories`, and commit soon: it takes the locks of publishing.
 */
export async function settleWithdrawn(
  ctx: Context,
  tx: Queryable,
  events: readonly Pick<Row.Withdrawal, 'eventId' | 'organizationId'>[],
): Promise<boolean> {
  const eventIds = events.map(({ eventId }) => eventId);
  await lockOrganizations(
    tx,
    events.map(({ organizationId }) => organizationId),
  );
  await withdrawUnsent(tx, eventIds);
  await uncountInSummaries(tx, Prisma.sql`SELECT unnest(${eventIds}::text[])`);
  await retireLosses(tx, eventIds);
  return takeOutOfQueue(ctx, tx, carriersSql(eventIds));
}

/** For a worker that has met a delivery with a withdrawn event: it and some that follow in its line. */
export function withdrawPending(
  ctx: Context,
  lane: HeldLane,
  { line, from }: { line: Line; from: Place },
): Promise<void> {
  return ctx.db.$transaction(async (tx) => {
    if ((await lockAsHolder(tx, lane)) === null) return;
    const next = Prisma.sql`
      SELECT id FROM (
        SELECT id, event_id, batch_event_ids FROM pending_deliveries
        WHERE endpoint_id = ${lane.id}::uuid AND line = ${line}::delivery_line
          AND (due_at, id) >= (${from.dueAt}, ${from.id}::uuid)
        ORDER BY due_at, id LIMIT ${DELIVERIES_PER_STEP}
      ) next
      WHERE ${holdsWithdrawnSql('next')}`;
    await takeOutOfQueue(ctx, tx, next);
  });
}
