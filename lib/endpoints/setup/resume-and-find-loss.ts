import type { Actor } from '@/lib/access/actor';
import type { Context } from '@/lib/context';
import { getEndpoint } from '../get-endpoint';
import { resumeEndpoint } from '../resume-endpoint';

/**
 * Resumes an endpoint, and returns from when a recovery must start to take up all that the pause
 * and the failure before it cost, or null if they cost nothing. That is before the pause began, as
 * a range goes by when something was made, and a pause ends what was made earlier.
 */
export async function resumeAndFindLoss(
  ctx: Context,
  actor: Actor,
  id: string,
): Promise<Date | null> {
  const { pausedAt, failingSince } = await getEndpoint(ctx, actor, id);
  await resumeEndpoint(ctx, actor, id);
  if (pausedAt === null) return null;

  const troubleSince = failingSince ?? pausedAt;
  const [row] = await ctx.db.$queryRaw<{ since: Date | null }[]>`
    SELECT least(
      (SELECT min(created_at) FROM deliveries
       WHERE endpoint_id = ${id}::uuid AND status IN ('failed', 'cancelled') AND kind <> 'test'
         AND ended_at >= ${troubleSince}),
      (SELECT received_at FROM events WHERE id = (
         SELECT min(event_id) FROM stored_outcomes
         WHERE endpoint_id = ${id}::uuid AND decision IN ('backlog_full', 'paused')
           AND since >= ${troubleSince}))
    ) AS since`;
  return row?.since ?? null;
}
