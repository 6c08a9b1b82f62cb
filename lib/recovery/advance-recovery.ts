import type { Queryable, Row } from '@/lib/platform/database/database';
import type { Context } from '@/lib/context';
import { recoverEvents } from './recover-events';
import { recoverableDeliverySql, weightSql } from './recoverable-sql';
import { lockEndpoint, lockHistory } from '@/lib/delivery/store/locks';
import { sendAgain } from '@/lib/delivery/store/requeue';

const DELIVERIES_PER_STEP = 500;

interface Ended {
  id: string;
  /** How many events it holds. */
  weight: number;
}

function findDeliveries(tx: Queryable, recovery: Row.Recovery): Promise<Ended[]> {
  return tx.$queryRaw`
    SELECT id, ${weightSql} AS weight FROM ended_deliveries
    WHERE endpoint_id = ${recovery.endpointId}::uuid AND ${recoverableDeliverySql(recovery)}
    ORDER BY status, type, id
    LIMIT ${DELIVERIES_PER_STEP}`;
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
  const ids = found.map((delivery) => delivery.id);
  await sendAgain(ctx, tx, endpoint, ids, 'recovered');
  const resent = found.reduce((sum, { weight }) => sum + weight, 0);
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

  return ctx.db.$transaction((tx) => takeStep(ctx, tx, id, endpoint));
}
