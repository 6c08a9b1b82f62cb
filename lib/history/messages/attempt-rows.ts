// Finds attempts by their time. No index has them all in that order, as every delivery would pay for
// it. Most attempts succeed at once and are kept in their delivery's row, so the delivery's id tells
// their time to within a minute. The later successes and the stored attempts each have an index.
import { Prisma, type Queryable } from '@/lib/platform/database/database';
import { uuidFloor } from '@/lib/values/ids';
import { addMs, MINUTE } from '@/lib/values/time';
import { streamsOf } from '../newest-ids';
import { andIf } from '../visible-rows';

const { raw, sql } = Prisma;

const PROMPT_MS = MINUTE;
/** The condition of `ended_deliveries_late_idx`. A worker's clock may be behind as well as ahead. */
const isLate = sql`(
  attempt_started_at - created_at > '00:01:00'::interval
  OR created_at - attempt_started_at > '00:01:00'::interval
)`;

export interface AttemptSearch {
  organizationId: number;
  /** A subquery that gives ids of that organization's endpoints. */
  endpoints: Prisma.Sql;
  /** More conditions on a row, each after `AND`. */
  conditions: Prisma.Sql;
  /** Both are included. */
  from?: Date;
  to?: Date;
  /** Saves reading the successes, where the conditions leave none. */
  isForFailures: boolean;
}

export interface FirstRows {
  ascending: boolean;
  count: number;
}

export function firstRowsSql({ ascending, count }: FirstRows): Prisma.Sql {
  const order = raw(ascending ? 'ASC' : 'DESC');
  return sql`ORDER BY started_at ${order}, delivery_id ${order}, number ${order} LIMIT ${count}`;
}

function matchingSql({ conditions, from, to }: AttemptSearch, rows: Prisma.Sql): Prisma.Sql {
  return sql`
    SELECT delivery_id, number, started_at, duration_ms, status, cause, error, response,
      endpoint_id, event_id
    FROM (${rows}) attempt
    WHERE event_id IS NOT NULL ${conditions}
      ${andIf(from, sql`started_at >= ${from}`)} ${andIf(to, sql`started_at <= ${to}`)}`;
}

function successesSql(search: AttemptSearch, condition: Prisma.Sql): Prisma.Sql {
  const rows = sql`
    SELECT id AS delivery_id, attempt_count AS number, attempt_started_at AS started_at,
      attempt_duration_ms AS duration_ms, attempt_status AS status, NULL::text AS cause,
      NULL::text AS error, attempt_response AS response, endpoint_id, event_id, type
    FROM ended_deliveries WHERE attempt_started_at IS NOT NULL AND ${condition}`;
  return matchingSql(search, rows);
}

/** The successes of each stream, among the deliveries that were made at about the time searched. */
function promptSql(search: AttemptSearch, condition: Prisma.Sql, ending: Prisma.Sql): Prisma.Sql {
  const { endpoints: owners, from, to } = search;
  const streams = streamsOf({
    table: 'deliveries',
    owners,
    states: ['delivered'],
    type: undefined,
  });
  const isInStream = sql`
    endpoint_id = stream.owner AND status = stream.state AND ${condition}
    ${andIf(from, sql`id >= ${from && uuidFloor(addMs(from, -PROMPT_MS))}::uuid`)}
    ${andIf(to, sql`id < ${to && uuidFloor(addMs(to, PROMPT_MS + 1))}::uuid`)}`;
  return sql`
    WITH RECURSIVE streams (owner, state, type) AS (${streams})
    SELECT found.* FROM streams stream, LATERAL (${successesSql(search, isInStream)} ${ending}) found`;
}

/** Cuts the range of time short where enough attempts for the page are known to lie within it. */
export async function narrowToPage(
  db: Queryable,
  search: AttemptSearch,
  page: FirstRows,
): Promise<AttemptSearch> {
  if (search.isForFailures) return search;

  const order = raw(page.ascending ? 'ASC' : 'DESC');
  // With `type =`, the planner could walk the primary key instead, and hope for an early match.
  const heads = promptSql(
    search,
    sql`type >= stream.type AND type <= stream.type`,
    sql`ORDER BY type ${order}, delivery_id ${order} LIMIT ${page.count}`,
  );
  const rows = await db.$queryRaw<{ startedAt: Date }[]>`
    SELECT started_at AS "startedAt" FROM (${heads}) heads ${firstRowsSql(page)}`;
  const edge = rows[page.count - 1]?.startedAt;
  if (edge === undefined) return search;
  return page.ascending ? { ...search, to: edge } : { ...search, from: edge };
}

/** In no order. With a page, it leaves out rows that cannot be on it. */
export function attemptsByTimeSql(search: AttemptSearch, page?: FirstRows): Prisma.Sql {
  const { organizationId, endpoints } = search;
  const ending = page ? firstRowsSql(page) : sql`OFFSET 0`;
  const storedRows = sql`
    SELECT stored.*, endpoint_id, event_id, type
    FROM stored_attempts stored,
      LATERAL (SELECT endpoint_id, event_id, type FROM deliveries WHERE id = delivery_id LIMIT 1) delivery
    WHERE organization_id = ${organizationId} AND endpoint_id = ANY(ARRAY(${endpoints}))`;
  const stored = sql`(${matchingSql(search, storedRows)} ${ending})`;
  if (search.isForFailures) return stored;

  const late = successesSql(search, sql`endpoint_id = owners.owner AND ${isLate}`);
  return sql`
    ${stored}
    UNION ALL (SELECT late.* FROM (${endpoints}) owners (owner), LATERAL (${late} ${ending}) late)
    UNION ALL (${promptSql(search, sql`type = stream.type AND NOT ${isLate}`, sql`OFFSET 0`)})`;
}

/** For a few deliveries, which `condition` finds through an index. */
export function attemptsOfDeliveriesSql(search: AttemptSearch, condition: Prisma.Sql): Prisma.Sql {
  const rows = sql`
    SELECT own.*, endpoint_id, event_id, type
    FROM deliveries, LATERAL (SELECT * FROM attempts WHERE delivery_id = deliveries.id OFFSET 0) own
    WHERE ${condition} AND endpoint_id = ANY(ARRAY(${search.endpoints}))`;
  return matchingSql(search, rows);
}
