// What Recover and Replay may send within an organization's plan.
import { can, type Actor } from '@/lib/access';
import type { Context } from '@/lib/context';
import { readQuota, roomIn } from '@/lib/plans';
import type { Queryable, Row } from '@/lib/platform/database/database';

export function usesQuotaAt(endpoint: Row.Endpoint, actor: Actor): boolean {
  return endpoint.environment === 'live' && !can(actor, 'recover_past_quota');
}

/** How many more events the plan lets an operation send in this hour. Summaries use none of it. */
export async function readRoom(
  ctx: Context,
  db: Queryable,
  endpoint: Row.Endpoint,
): Promise<number> {
  if (endpoint.mode === 'summary') return Infinity;
  return roomIn(await readQuota(ctx, db, endpoint.organizationId, ctx.clock.now()));
}
