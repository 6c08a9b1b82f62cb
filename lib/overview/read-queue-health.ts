import { SECOND } from '@/lib/values/time';
import type { Context } from '@/lib/context';
import { headsSql, isAliveSql } from '@/lib/delivery';
import type { Row } from '@/lib/platform/database/database';

export interface QueueHealth {
  /** How long the oldest due delivery has waited. 0 when none is due. */
  oldestDueSeconds: number;
  workersAlive: number;
  /** When any worker last reported. */
  workerSeenAt: Date | null;
  /** Since when no endpoint has answered a living worker, whose own network then seems down. */
  networkDownSince: Date | null;
  /** Whether a living worker has a mail server. */
  sendsMail: boolean;
  unsentMails: number;
}

/** A wait for a reader or a turn, or one that the endpoint or its rate limit asks for, is no delay of ours. */
async function readOldestDue(ctx: Context): Promise<Date | null> {
  const [row] = await ctx.db.$queryRaw<{ dueAt: Date | null }[]>`
    WITH RECURSIVE ${headsSql}
    SELECT min(greatest(heads.due_at, lanes.not_before)) AS "dueAt"
    FROM heads JOIN lanes USING (endpoint_id)
    JOIN endpoints ON endpoints.id = heads.endpoint_id AND mode <> 'poll'
    WHERE heads.line < 'held'`;
  return row?.dueAt ?? null;
}

interface WorkerRow extends Pick<Row.WorkerPresence, 'seenAt' | 'sendsMail' | 'networkDownSince'> {
  isAlive: boolean;
}

function readWorkers(ctx: Context): Promise<WorkerRow[]> {
  return ctx.db.$queryRaw<WorkerRow[]>`
    SELECT seen_at AS "seenAt", sends_mail AS "sendsMail", network_down_since AS "networkDownSince",
      ${isAliveSql} AS "isAlive"
    FROM worker_presences ORDER BY seen_at DESC`;
}

/** For the overview, the metrics and the doctor, whose callers do their own authorizing. */
export async function readQueueHealth(ctx: Context): Promise<QueueHealth> {
  const now = ctx.clock.now();
  const [oldestDue, workers, unsentMails] = await Promise.all([
    readOldestDue(ctx),
    readWorkers(ctx),
    ctx.db.mail.count({ where: { sentAt: null } }),
  ]);
  const alive = workers.filter((worker) => worker.isAlive);
  return {
    oldestDueSeconds: Math.max(0, now.getTime() - (oldestDue ?? now).getTime()) / SECOND,
    workersAlive: alive.length,
    workerSeenAt: workers[0]?.seenAt ?? null,
    networkDownSince: alive.find((worker) => worker.networkDownSince)?.networkDownSince ?? null,
    sendsMail: alive.some((worker) => worker.sendsMail),
    unsentMails,
  };
}
