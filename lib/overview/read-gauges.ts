// The counts that each scrape of the metrics asks for.
import type { Context } from '@/lib/context';
import { ALERT_PRODUCT_ID } from '@/lib/values/alerts';
import type { EndpointStatus } from '@/lib/values/vocabulary';

const MAX_COUNTED = 20_000;

export interface StateCount {
  state: EndpointStatus;
  isForAlerts: boolean;
  count: number;
}

/** A state that no endpoint is in has no row. */
export function countEndpointsByState(ctx: Context): Promise<StateCount[]> {
  return ctx.db.$queryRaw<StateCount[]>`
    SELECT product_id = ${ALERT_PRODUCT_ID} AS "isForAlerts", count(*)::int AS count,
      CASE WHEN paused_at IS NOT NULL THEN 'paused'
        WHEN failing_since IS NOT NULL THEN 'failing' ELSE 'active' END AS state
    FROM endpoints JOIN lanes ON endpoint_id = endpoints.id
      JOIN organizations ON organizations.id = organization_id
    WHERE deleted_at IS NULL GROUP BY 1, 3`;
}

/** A long queue is not counted: PostgreSQL keeps its own tally of the rows that come and go. */
export async function countPendingDeliveries(ctx: Context): Promise<number> {
  const [row] = await ctx.db.$queryRaw<{ count: number }[]>`
    SELECT CASE WHEN count(*) < ${MAX_COUNTED}::int THEN count(*)
      ELSE greatest(count(*), pg_stat_get_live_tuples('pending_deliveries'::regclass)) END::float8 AS count
    FROM (SELECT FROM pending_deliveries LIMIT ${MAX_COUNTED}::int) counted`;
  return row?.count ?? 0;
}
