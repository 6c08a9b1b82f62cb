import { addMs, HOUR } from '@/lib/values/time';
import type { Row } from '@/lib/platform/database/database';
import type { Context } from '@/lib/context';
import { readMissed, selectMissed, type Missed } from '@/lib/recovery';

export interface RecoveryProgress {
  id: string;
  status: Row.OperationStatus;
  /** Null if it took all that was missed. */
  from: Date | null;
  to: Date;
  total: number;
  done: number;
  /** What did not fit in the hour's quota, and is still unsent. */
  left: Missed | null;
}

async function progressOf(
  ctx: Context,
  endpoint: Row.Endpoint,
  recovery: Row.Recovery & { operation: Row.Operation },
): Promise<RecoveryProgress> {
  const { id, rangeFrom, rangeTo: to, lostFrom } = recovery;
  const { status, total, done, leftForQuota } = recovery.operation;
  const now = ctx.clock.now();
  // Without a range of its own, its rest goes when that is dismissed.
  const rest = lostFrom === null ? recovery : { ...selectMissed(endpoint, now), rangeTo: to };
  // The list of a narrowed one is gone by now, and its rest shows among what is missed.
  const left =
    leftForQuota && !recovery.isNarrowed ? await readMissed(ctx.db, endpoint, now, rest) : null;
  return { id, status, from: lostFrom === null ? rangeFrom : null, to, total, done, left };
}

/** Each endpoint's running recoveries, or else its last, for an hour. */
export async function readRecoveries(
  ctx: Context,
  endpointIds: string[],
): Promise<Map<string, RecoveryProgress[]>> {
  const recent = await ctx.db.recovery.findMany({
    where: {
      operation: {
        endpointId: { in: endpointIds },
        total: { gt: 0 },
        OR: [{ status: 'running' }, { endedAt: { gt: addMs(ctx.clock.now(), -HOUR) } }],
      },
    },
    include: { operation: { include: { endpoint: true } } },
    orderBy: { id: 'desc' },
  });

  const recoveries = new Map<string, RecoveryProgress[]>();
  for (const id of endpointIds) {
    const own = recent.filter(({ operation }) => operation.endpointId === id);
    const running = own.filter(({ operation }) => operation.status === 'running');
    const shown = running.length > 0 ? running : own.slice(0, 1);
    const endpoint = own[0]?.operation.endpoint;
    if (!endpoint) continue;
    recoveries.set(id, await Promise.all(shown.map((each) => progressOf(ctx, endpoint, each))));
  }
  return recoveries;
}
