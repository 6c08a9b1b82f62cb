import type { Queryable, Row } from '@/lib/platform/database/database';
import type { Context } from '@/lib/context';
import { freshSchedule } from '@/lib/delivery/fresh-schedule';
import { lockEndpoint } from '@/lib/delivery/lock-endpoint';
import { lockHistory } from '@/lib/delivery/lock-history';
import { recoverEvents } from './recover-events';
import { recoverableDeliverySql, weightSql } from './recoverable-sql';

const DELIVERIES_PER_STEP = 500;

interface Ended {
  id: string;
  /** How many events it holds. */
  weight: number;
}

function findDeliveries(tx: Queryable, recovery: Row.Recovery): Promise<Ended[]> {
  return tx.$queryRaw`
    SELECT id, ${weightSql} AS weight FROM deliveries
    WHERE endpoint_id = ${recovery.endpointId}::uuid AND ${recoverableDeliverySql(recovery)}
    ORDER BY status, type, id
    LIMIT ${DELIVERIES_PER_STEP}`;
}

/** Makes them due again, and returns how many events they hold. */
async function recoverDeliveries(tx: Queryable, deliveries: Ended[], now: Date): Promise<number> {
  await tx.delivery.updateMany({
    where: { id: { in: deliveries.map(({ id }) => id) }, status: { in: ['failed', 'cancelled'] } },
    data: freshSchedule(now, { background: true }),
  });
  return deliveries.reduce((sum, { weight }) => sum + weight, 0);
}

async function takeStep(
  ctx: Context,
  tx: Queryable,
  id: string,
  reached: Row.Endpoint,
): Promise<boolean> {
  await lockHistory(tx, reached.organizationId);
  // A long history makes this search slow, so it comes before the lock that publishing needs.
  const found = await findDeliveries(tx, await tx.recovery.findUniqueOrThrow({ where: { id } }));
  const { endpoint } = await lockEndpoint(tx, reached, { includeDeleted: true });
  const recovery = await tx.recovery.findUniqueOrThrow({ where: { id } });
  if (recovery.status !== 'running') return false;

  const now = ctx.clock.now();
  const resent = await recoverDeliveries(tx, found, now);
  const done = resent > 0 ? resent : await recoverEvents(ctx, tx, endpoint, recovery);
  await tx.recovery.update({
    where: { id },
    data: done > 0 ? { done: { increment: done } } : { status: 'finished', endedAt: now },
  });
  return done > 0;
}

/**
 * Does one short step of a recovery, and returns whether another should follow. What is left
 * follows from the tables, so after a restart it goes on where it was.
 */
export async function advanceRecovery(ctx: Context, id: string): Promise<boolean> {
  const endpoint = await ctx.db.endpoint.findFirst({ where: { recoveries: { some: { id } } } });
  if (endpoint === null) return false;

  const goesOn = await ctx.db.$transaction((tx) => takeStep(ctx, tx, id, endpoint));
  if (goesOn) await ctx.queue.wakeLanes([endpoint.id]);
  return goesOn;
}
