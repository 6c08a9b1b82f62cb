import { closeEnded, openWindowOf, STRAGGLER_WAIT_MS } from './summary-window';
import { addMs } from '@/lib/values/time';
import type { Queryable } from '@/lib/platform/database/database';
import type { Context } from '@/lib/context';
import { writeSummaries } from './write-summaries';

const ENDPOINTS_PER_STEP = 200;
/** After an outage an endpoint may be owed many windows. */
const WINDOWS_PER_STEP = 12;

/** Returns the ids of the endpoints that have new summaries. */
async function closeSome(ctx: Context, tx: Queryable, now: Date): Promise<string[]> {
  const endedBy = addMs(now, -STRAGGLER_WAIT_MS);
  // An organization or endpoint that someone holds is left for later, and holds up no other.
  const locked = await tx.$queryRaw<{ id: string }[]>`
    SELECT endpoint.id
    FROM endpoints endpoint JOIN organizations organization ON organization.id = organization_id
    WHERE window_to <= ${endedBy}
    ORDER BY window_to LIMIT ${ENDPOINTS_PER_STEP}
    FOR NO KEY UPDATE OF organization, endpoint SKIP LOCKED`;
  if (locked.length === 0) return [];

  const endpoints = await tx.endpoint.findMany({
    where: { id: { in: locked.map(({ id }) => id) } },
    include: { organization: true },
  });
  const closings = endpoints.flatMap((endpoint) => {
    const open = openWindowOf(endpoint);
    return open === null ? [] : { endpoint, ...closeEnded(open, endedBy, WINDOWS_PER_STEP) };
  });
  await writeSummaries(ctx, tx, closings, now);
  return closings.map(({ endpoint }) => endpoint.id);
}

/** Makes the summaries of some windows that have ended. Returns whether it found any. */
export async function closeDueWindows(ctx: Context): Promise<boolean> {
  const endpointIds = await ctx.db.$transaction((tx) => closeSome(ctx, tx, ctx.clock.now()));
  return endpointIds.length > 0;
}
