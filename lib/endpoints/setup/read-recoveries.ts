import { addMs, DAY, HOUR } from '@/lib/values/time';
import type { Row } from '@/lib/platform/database/database';
import type { Context } from '@/lib/context';
import { recoverableEventSql } from '@/lib/recovery/recoverable-sql';
import { COUNT_LIMIT } from './read-queues';

export interface RecoveryProgress {
  id: string;
  status: Row.Recovery['status'];
  from: Date;
  to: Date;
  total: number;
  done: number;
  /** Events in its range that did not fit in the hour's quota, and are still unsent. */
  left: number;
}

async function countLeft(ctx: Context, recovery: Row.Recovery): Promise<number> {
  if (recovery.status !== 'finished' || !recovery.usesQuota) return 0;

  const [row] = await ctx.db.$queryRaw<{ count: number }[]>`
    SELECT count(*)::int FROM (
      SELECT FROM stored_outcomes
      WHERE endpoint_id = ${recovery.endpointId}::uuid AND ${recoverableEventSql(recovery)}
      LIMIT ${COUNT_LIMIT}
    ) counted`;
  return row?.count ?? 0;
}

/**
 * Each endpoint's running recoveries, or else its last: for an hour, or for a day if it left
 * something for a later hour.
 */
export async function readRecoveries(
  ctx: Context,
  endpointIds: string[],
): Promise<Map<string, RecoveryProgress[]>> {
  const now = ctx.clock.now();
  const recent = await ctx.db.recovery.findMany({
    where: {
      endpointId: { in: endpointIds },
      OR: [{ status: 'running' }, { endedAt: { gt: addMs(now, -DAY) } }],
    },
    orderBy: { id: 'desc' },
  });

  async function progressOf(endpointId: string): Promise<RecoveryProgress[]> {
    const own = recent.filter((recovery) => recovery.endpointId === endpointId);
    const running = own.filter(({ status }) => status === 'running');
    const shown: RecoveryProgress[] = [];
    for (const recovery of running.length > 0 ? running : own.slice(0, 1)) {
      const { id, status, rangeFrom: from, rangeTo: to, total, done, endedAt } = recovery;
      const left = await countLeft(ctx, recovery);
      const isNews = endedAt === null || endedAt > addMs(now, -HOUR);
      if (isNews || left > 0) shown.push({ id, status, from, to, total, done, left });
    }
    return shown;
  }

  const recoveries = new Map<string, RecoveryProgress[]>();
  for (const id of endpointIds) recoveries.set(id, await progressOf(id));
  return recoveries;
}
