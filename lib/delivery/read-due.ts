import { groupBy } from '@/lib/values/group-by';
import { coalesce } from '@/lib/platform/coalesce';
import { Prisma } from '@/lib/platform/database/database';
import { jsonRows } from '@/lib/platform/database/json-rows';
import { perContext, type Context } from '@/lib/context';
import { batchDueAtSql } from './lane-sql';

export interface DueRequest {
  endpointId: string;
  limit: number;
  /** No further delivery is read once this many bytes are. */
  maxBytes: number;
  /** Deliveries that the lane has in hand. */
  skip: string[];
  /** Where the last read stopped. Starting there avoids walking the dead index entries before it. */
  afterDueAt?: Date;
  afterId?: string;
}

export interface DueDelivery {
  id: string;
  type: string;
  failures: number;
  background: boolean;
  dueAt: Date;
  scheduledAt: Date | null;
  eventId: string | null;
  /** Null if `content` is the whole body. Otherwise it is the event's data. */
  eventAt: Date | null;
  content: string;
}

export interface DueAnswer {
  fence: number;
  revision: number;
  batchDueAt: Date | null;
  deliveries: DueDelivery[];
  /** The read stopped at one of its limits. */
  mayBeMore: boolean;
}

/** A lane with nothing due still has its one row, in which the delivery's columns are null. */
type DueRow = Omit<DueAnswer, 'deliveries' | 'mayBeMore'> & { index: number } & (
    DueDelivery | { id: null }
  );

function dueSql(now: Date, condition: Prisma.Sql): Prisma.Sql {
  return Prisma.sql`
    SELECT id, type, failures, background, due_at, scheduled_at, event_id, body
    FROM deliveries
    WHERE endpoint_id = asked."endpointId" AND status = 'pending' AND ${condition}
      AND due_at <= ${now} AND id <> ALL(asked.skip)
    ORDER BY due_at, id
    LIMIT asked."limit"`;
}

/** Behind a backlog, retries would never finish their schedule, and no owner would be told. */
const retriesSql = Prisma.sql`NOT background AND failures > 0`;

const firstAttemptsSql = Prisma.sql`
  NOT background AND failures = 0 AND (due_at, id) > (
    coalesce(asked."afterDueAt", '-infinity'),
    coalesce(asked."afterId", '00000000-0000-0000-0000-000000000000')
  )`;

async function readDueGroup(ctx: Context, requests: DueRequest[]): Promise<(DueAnswer | null)[]> {
  const now = ctx.clock.now();
  const asked = jsonRows(
    requests.map((request, index) => ({ ...request, index })),
    {
      index: 'int',
      endpointId: 'uuid',
      limit: 'int',
      maxBytes: 'int',
      skip: 'uuid[]',
      afterDueAt: 'timestamptz',
      afterId: 'uuid',
    },
  );

  const rows = await ctx.prepared.$queryRaw<DueRow[]>`
    SELECT asked.index, state.fence, state.revision, state."batchDueAt",
           due.id, due.type, due.failures, due.background, due.due_at AS "dueAt",
           due.scheduled_at AS "scheduledAt", due.event_id AS "eventId", due.at AS "eventAt", due.content
    FROM ${asked} asked
    CROSS JOIN LATERAL (
      SELECT fence, revision, ${batchDueAtSql} AS "batchDueAt"
      FROM lanes lane WHERE endpoint_id = asked."endpointId" LIMIT 1
    ) state
    LEFT JOIN LATERAL (
      SELECT next.*, event.at, coalesce(next.body, event.data) AS content,
             sum(octet_length(coalesce(next.body, event.data)))
               OVER (ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes_before
      FROM (
        (${dueSql(now, retriesSql)})
        UNION ALL (${dueSql(now, firstAttemptsSql)})
        UNION ALL (${dueSql(now, Prisma.sql`background`)})
        LIMIT asked."limit"
      ) next
      LEFT JOIN LATERAL (
        SELECT at, data FROM events WHERE id = next.event_id AND next.body IS NULL LIMIT 1
      ) event ON true
    ) due ON coalesce(due.bytes_before, 0) < asked."maxBytes"`;

  const rowsByIndex = groupBy(rows, (row) => row.index);
  return requests.map(({ limit, maxBytes }, index) => {
    const own = rowsByIndex.get(index);
    if (own === undefined) return null;
    const { fence, revision, batchDueAt } = own[0];
    const deliveries = own.filter((row) => row.id !== null);
    const bytes = deliveries.reduce((sum, { content }) => sum + Buffer.byteLength(content), 0);
    const mayBeMore = deliveries.length === limit || bytes >= maxBytes;
    return { fence, revision, batchDueAt, deliveries, mayBeMore };
  });
}

/**
 * Reads what a lane may send now: retries, new deliveries, recovered ones. Nothing is marked as
 * taken: only the lane's holder sends, and if it dies the deliveries are simply still due. Null if
 * the lane is gone.
 */
export const readDue = perContext((ctx) =>
  coalesce((requests: DueRequest[]) => readDueGroup(ctx, requests)),
);
