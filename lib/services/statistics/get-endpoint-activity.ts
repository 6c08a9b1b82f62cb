import { z } from 'zod';
import { activityRanges, activityStart, toActivity, type Activity } from '@/lib/domain/activity';
import type { Actor } from '@/lib/domain/actor';
import type { EndpointLabel } from '@/lib/domain/history';
import { parseInput } from '@/lib/domain/parse-input';
import { reachEndpoint } from '../access/reach';
import type { Context } from '../context';
import { optionalFilter } from '../history/history-query';
import { toEndpointLabel } from '../history/read-labels';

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
