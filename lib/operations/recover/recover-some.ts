// A recovery in steps: each finds the next of the selected losses, and has them sent.
import type { Context } from '@/lib/context';
import { lockEndpoint, lockHistory } from '@/lib/delivery';
import { stillPassesSql } from '@/lib/filters';
import { Prisma, type Queryable, type Row } from '@/lib/platform/database/database';
import {
  deliveryIdsOf,
  isTakenSql,
  lostWithDeliveriesSql,
  neverSentSql,
  sendLosses,
  type Loss,
} from '@/lib/recovery';
import { endpointOf, isStillRunning, takesTheSame } from '../operation';
import { readRoom } from '../quota';
import { selectionOf } from './count-recoverable';

const LOSSES_PER_STEP = 500;

async function readLosses(
  tx: Queryable,
  endpoint: Row.Endpoint,
  rows: Prisma.Sql,
): Promise<Loss[]> {
  // More are judged than are taken, so that no batch is cut in two where the judging stops.
  const passes = await stillPassesSql(tx, endpoint, rows, 2 * LOSSES_PER_STEP);
  return tx.$queryRaw<Loss[]>`
    SELECT event_id AS "eventId", delivery_id AS "deliveryId", ended_at AS "endedAt",
      is_metered AS "isMetered",
      coalesce((SELECT octet_length(data) FROM events WHERE id = event_id LIMIT 1), 0) AS bytes
    FROM (SELECT * FROM (${rows}) every WHERE ${passes} LIMIT ${LOSSES_PER_STEP}) next
    ORDER BY ended_at, delivery_id, event_id`;
}

/** First what was lost with a delivery, and then what never had one, each with the oldest first. */
async function findNext(
  tx: Queryable,
  endpoint: Row.Endpoint,
  recovery: Row.Recovery,
  hasRoom: boolean,
): Promise<Loss[]> {
  const isWanted = Prisma.sql`${isTakenSql(endpoint)} AND (${hasRoom} OR NOT is_metered)`;
  const found = await readLosses(
    tx,
    endpoint,
    Prisma.sql`${lostWithDeliveriesSql(endpoint, [selectionOf(recovery)])} AND ${isWanted}
      ORDER BY ended_at, delivery_id`,
  );
  if (found.length === LOSSES_PER_STEP) {
    // The limit may have cut the last batch in two, which would then not be sent as it was.
    const whole = found.filter(({ deliveryId }) => deliveryId !== found.at(-1)?.deliveryId);
    return whole.length > 0 ? whole : found;
  }
  if (found.length > 0 || !hasRoom) return found;

  return readLosses(
    tx,
    endpoint,
    Prisma.sql`${neverSentSql(endpoint, [selectionOf(recovery)])} AND ${isTakenSql(endpoint)} ORDER BY event_id`,
  );
}

/** Meanwhile the settings may have changed, or an attempt that outlasted a pause may have succeeded. */
async function isOutdated(
  tx: Queryable,
  losses: readonly Loss[],
  before: Row.Endpoint,
  after: Row.Endpoint,
): Promise<boolean> {
  if (!takesTheSame(before, after)) return true;
  const ids = deliveryIdsOf(losses);
  return (await tx.endedDelivery.count({ where: { id: { in: ids }, status: 'delivered' } })) > 0;
}

/** The next search starts at this loss, so that what is left out is not looked at in every step. */
function placeOf({ endedAt, eventId }: Loss, recovery: Row.Recovery): Partial<Row.Recovery> {
  if (endedAt !== null) return { nextEndedAt: endedAt };
  return { nextEndedAt: recovery.createdAt, nextEventId: eventId };
}

export async function recoverSome(
  ctx: Context,
  tx: Queryable,
  operation: Row.Operation,
): Promise<boolean> {
  const { id } = operation;
  const reached = await endpointOf(tx, operation);
  await lockHistory(tx, reached.organizationId);
  // A long history makes this search slow, so it comes before the lock that publishing needs.
  const recovery = await tx.recovery.findUniqueOrThrow({ where: { id } });
  const hasRoom = !operation.usesQuota || (await readRoom(ctx, tx, reached)) > 0;
  const losses = await findNext(tx, reached, recovery, hasRoom);

  const { endpoint } = await lockEndpoint(tx, reached, { includeDeleted: true });
  if (!(await isStillRunning(tx, operation))) return false;
  if (await isOutdated(tx, losses, reached, endpoint)) return true;

  const [first] = losses;
  if (first === undefined) {
    await tx.operation.update({ where: { id }, data: { leftForQuota: !hasRoom } });
    return false;
  }

  const done = await sendLosses(ctx, tx, endpoint, losses, operation);
  // Without room the search has passed over events that still have to be sent.
  if (hasRoom) await tx.recovery.update({ where: { id }, data: placeOf(first, recovery) });
  await tx.operation.update({ where: { id }, data: { done: { increment: done } } });
  return true;
}
