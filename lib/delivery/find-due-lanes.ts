import { Prisma } from '@/lib/platform/database/database';
import type { Context } from '@/lib/context';
import { batchDueAtSql } from './lane-sql';

/**
 * The distinct endpoints among some rows, by one probe of their index each. So the cost grows with
 * neither the depth of a backlog nor the number of idle endpoints.
 */
function distinctEndpointsSql(rows: Prisma.Sql): Prisma.Sql {
  return Prisma.sql`
    WITH RECURSIVE found AS (
      (SELECT endpoint_id FROM ${rows} ORDER BY endpoint_id LIMIT 1)
      UNION ALL
      SELECT (SELECT endpoint_id FROM ${rows} AND endpoint_id > found.endpoint_id ORDER BY endpoint_id LIMIT 1)
      FROM found WHERE found.endpoint_id IS NOT NULL
    )
    SELECT endpoint_id FROM found`;
}

function firstDueSql(background: Prisma.Sql): Prisma.Sql {
  return Prisma.sql`(
    SELECT due_at FROM deliveries
    WHERE endpoint_id = lane.endpoint_id AND status = 'pending' AND ${background}
    ORDER BY due_at LIMIT 1
  )`;
}

/** The endpoints that have something to send, or to cancel, right now. */
export async function findDueLanes(ctx: Context): Promise<string[]> {
  const now = ctx.clock.now();
  const rows = await ctx.prepared.$queryRaw<{ id: string }[]>`
    SELECT lane.endpoint_id AS id
    FROM (
      (${distinctEndpointsSql(Prisma.sql`deliveries WHERE status = 'pending'`)})
      UNION
      (${distinctEndpointsSql(Prisma.sql`outcomes WHERE decision = 'waiting'`)})
    ) busy
    CROSS JOIN LATERAL (SELECT * FROM lanes WHERE endpoint_id = busy.endpoint_id LIMIT 1) lane
    WHERE (lane.not_before IS NULL OR lane.not_before <= ${now})
      AND (
        ${firstDueSql(Prisma.sql`NOT background`)} <= ${now}
        OR ${firstDueSql(Prisma.sql`background`)} <= ${now}
        OR ${batchDueAtSql} <= ${now}
        OR (SELECT paused_at IS NOT NULL OR deleted_at IS NOT NULL FROM endpoints WHERE id = lane.endpoint_id)
      )`;
  return rows.map((row) => row.id);
}
