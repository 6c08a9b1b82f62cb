import { z } from 'zod';
import { activityRanges, activityStart, toActivity, type Activity } from './activity';
import type { Actor } from '@/lib/access/actor';
import type { EndpointLabel } from './history';
import { parseInput } from '@/lib/values/parse-input';
import { reachEndpoint } from '@/lib/access/reach';
import type { Context } from '@/lib/context';
import { optionalFilter } from './history-query';
import { toEndpointLabel } from './read-labels';

export const activityQuery = z.object({ range: optionalFilter(z.enum(activityRanges)) });

export interface EndpointActivity extends Activity {
  endpoint: EndpointLabel;
}

/** Reads hourly counts, so its cost does not grow with traffic. Tests are not counted. */
export async function getEndpointActivity(
  ctx: Context,
  actor: Actor,
  id: string,
  query: unknown = {},
): Promise<EndpointActivity> {
  const endpoint = await reachEndpoint(ctx, actor, id, 'read', { includeDeleted: true });
  const { range = 'day' } = parseInput(activityQuery, query);

  const now = ctx.clock.now();
  const where = { endpointId: endpoint.id, hour: { gte: activityStart(range, now) } };
  const [lane, hours, drops] = await Promise.all([
    ctx.db.lane.findUnique({ where: { endpointId: endpoint.id } }),
    ctx.db.attemptStat.findMany({ where }),
    ctx.db.dropStat.findMany({ where }),
  ]);
  return {
    ...toActivity(range, now, hours, drops),
    endpoint: toEndpointLabel({ ...endpoint, lane }),
  };
}
