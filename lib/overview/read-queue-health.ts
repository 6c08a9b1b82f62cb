import { addMs, SECOND } from '@/lib/values/time';
import type { Context } from '@/lib/context';

/** A worker reports every 5 seconds, and may miss two reports under load. */
const WORKER_SILENCE_MS = 20 * SECOND;

export interface QueueHealth {
  /** How long the oldest due delivery has waited. 0 when none is due. */
  oldestDueSeconds: number;
  workersAlive: number;
  /** When any worker last reported. */
  workerSeenAt: Date | null;
  /** Whether a living worker has a mail server. */
  sendsMail: boolean;
  unsentMails: number;
}

/**
 * Hops through the index from lane to lane and reads only the head of each, so the depth of a
 * backlog costs nothing. A wait that the endpoint's rate limit asks for is no delay of ours.
 */
async function readOldestDue(ctx: Context): Promise<Date | null> {
  const [row] = await ctx.db.$queryRaw<{ dueAt: Date | null }[]>`
    WITH RECURSIVE heads AS (
      (SELECT endpoint_id, background, due_at FROM deliveries WHERE status = 'pending'
       ORDER BY endpoint_id, background, due_at LIMIT 1)
      UNION ALL
      SELECT next.* FROM heads, LATERAL (
        SELECT endpoint_id, background, due_at FROM deliveries
        WHERE status = 'pending'
          AND (endpoint_id, background, due_at) > (heads.endpoint_id, heads.background, 'infinity')
        ORDER BY endpoint_id, background, due_at LIMIT 1
      ) next
    )
    SELECT min(greatest(heads.due_at, lanes.not_before)) AS "dueAt"
    FROM heads JOIN lanes USING (endpoint_id)`;
  return row?.dueAt ?? null;
}

/** For the overview, the metrics and the doctor, whose callers do their own authorizing. */
export async function readQueueHealth(ctx: Context): Promise<QueueHealth> {
  const now = ctx.clock.now();
  const [oldestDue, workers, unsentMails] = await Promise.all([
    readOldestDue(ctx),
    ctx.db.workerPresence.findMany({ orderBy: { seenAt: 'desc' } }),
    ctx.db.mail.count({ where: { sentAt: null } }),
  ]);
  const alive = workers.filter((worker) => worker.seenAt > addMs(now, -WORKER_SILENCE_MS));
  return {
    oldestDueSeconds: Math.max(0, now.getTime() - (oldestDue ?? now).getTime()) / SECOND,
    workersAlive: alive.length,
    workerSeenAt: workers[0]?.seenAt ?? null,
    sendsMail: alive.some((worker) => worker.sendsMail),
    unsentMails,
  };
}
