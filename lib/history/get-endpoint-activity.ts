import { z } from 'zod';
import { activityRanges, activityStart, MAX_UNSENT, toActivity, type Activity } from './activity';
import { reachEndpoint, type Actor } from '@/lib/access';
import type { DeliveryView, EndpointLabel } from './history';
import { eventIdFloor } from '@/lib/values/ids';
import { Prisma } from '@/lib/platform/database/database';
import { parseInput } from '@/lib/values/parse-input';
import type { Context } from '@/lib/context';
import { listDeliveries } from './deliveries/list-deliveries';
import { countRows } from './newest-ids';
import { toEndpointLabel } from './read-labels';

const LATEST_DELIVERIES = 5;

const activityQuery = z.object({ range: z.enum(activityRanges).catch('day') });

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
  const { range } = parseInput(activityQuery, query);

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

export interface EndpointReport extends EndpointActivity {
  /** The hourly counts never fall. These do, with each resend and recovery that succeeds. */
  unsent: { failed: number; dropped: number };
  latest: DeliveryView[];
}

/** All that an endpoint's page shows, in one read so that its parts agree. */
export async function getEndpointReport(
  ctx: Context,
  actor: Actor,
  id: string,
  query: unknown = {},
): Promise<EndpointReport> {
  const activity = await getEndpointActivity(ctx, actor, id, query);
  const start = activityStart(activity.range, ctx.clock.now());
  const count = (rows: Prisma.Sql): Promise<number> =>
    countRows(ctx.db, Prisma.sql`FROM (SELECT ${rows} LIMIT ${MAX_UNSENT + 1}) unsent`);

  const [failed, dropped, latest] = await Promise.all([
    count(Prisma.sql`
      FROM deliveries WHERE endpoint_id = ${id}::uuid
        AND status = 'failed' AND kind <> 'test' AND ended_at >= ${start}
        AND NOT is_replaced AND NOT is_repeat`),
    count(Prisma.sql`
      FROM outcomes WHERE endpoint_id = ${id}::uuid
        AND decision IN ('over_quota', 'backlog_full') AND event_id >= ${eventIdFloor(start)}`),
    listDeliveries(ctx, actor, { endpoint: id, limit: LATEST_DELIVERIES }),
  ]);
  return { ...activity, unsent: { failed, dropped }, latest: latest.items };
}
