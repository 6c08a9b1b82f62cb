import {
  BATCH_WAIT_MS,
  cutIntoBatches,
  MAX_BATCH_BYTES,
  MAX_BATCH_EVENTS,
} from '@/lib/destinations/batching';
import { productById } from '@/lib/catalog/product';
import { addMs } from '@/lib/values/time';
import { coalesce } from '@/lib/platform/coalesce';
import { Prisma, type RawSql } from '@/lib/platform/database/database';
import { perContext, type Context } from '@/lib/context';
import { lockLane } from './lock-endpoint';
import type { Claim } from './claim-lane';
import { isHeldSql } from './lane-sql';
import { draftBatches, queueForEvents } from './queue-batches';
import { readOutcomeEvents, type ReceivedEvent } from './read-outcome-events';

const MAX_BATCHES_AT_ONCE = 10;
/** More than a batch holds, so that what is read never makes only a part of one. */
const MAX_BYTES_AT_ONCE = 2 * MAX_BATCH_BYTES;

/** Each takes a database connection, and reading and recording need the others. */
const MAX_LANES_AT_ONCE = 3;

interface BatchOrder {
  claim: Claim;
  room: number;
}

async function mayBatch(tx: RawSql, claim: Claim): Promise<boolean> {
  await lockLane(tx, claim.id);
  const rows = await tx.$queryRaw<unknown[]>`
    SELECT 1 FROM lanes lane
    WHERE endpoint_id = ${claim.id}::uuid AND fence = ${claim.fence} AND revision = ${claim.revision}
      AND NOT ${isHeldSql}`;
  return rows.length > 0;
}

/** Only the last batch can have room left. It waits for more, unless it is alone and its time is up. */
function readyBatches(batches: ReceivedEvent[][], now: Date): ReceivedEvent[][] {
  const last = batches.at(-1) ?? [];
  const isFull = last.length === MAX_BATCH_EVENTS;
  const isLate = last[0] !== undefined && addMs(last[0].receivedAt, BATCH_WAIT_MS) <= now;
  return isFull || (isLate && batches.length === 1) ? batches : batches.slice(0, -1);
}

function makeOwnBatches(ctx: Context, { claim, room }: BatchOrder): Promise<boolean> {
  const product = productById(ctx.products, claim.productId);
  const count = Math.min(room, MAX_BATCHES_AT_ONCE);

  return ctx.prepared.$transaction(async (tx) => {
    if (!(await mayBatch(tx, claim))) return false;

    const now = ctx.clock.now();
    const portion = { events: count * MAX_BATCH_EVENTS, bytes: MAX_BYTES_AT_ONCE };
    const events = await readOutcomeEvents(tx, claim.id, Prisma.sql`decision = 'waiting'`, portion);
    const batches = readyBatches(cutIntoBatches(product, events), now).slice(0, count);
    if (batches.length === 0) return false;

    const drafts = await draftBatches(ctx, tx, product, claim, batches, now);
    await queueForEvents(tx, claim.id, drafts, now, { background: false });
    await tx.$executeRaw`UPDATE backlogs SET held = 0 WHERE endpoint_id = ${claim.id}::uuid AND held > 0`;
    return true;
  });
}

/**
 * Makes up to `room` batches of an endpoint's waiting events, and returns whether it made any.
 * They are made only when they can be sent at once, so behind a rate limit they grow.
 */
export const makeBatches = perContext((ctx) =>
  coalesce(
    (orders: BatchOrder[]) => Promise.all(orders.map((order) => makeOwnBatches(ctx, order))),
    { maxWeight: MAX_LANES_AT_ONCE },
  ),
);
