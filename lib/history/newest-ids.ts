// Finds a page of events or deliveries in a time that does not grow with the table.
//
// Both tables have an index on (owner, state, type, id). The rows that share the first three form
// a stream, sorted by time, and every mix of filters selects whole streams. So a page is a merge of
// their newest ids, however rare the matches are.
import { Prisma, type Queryable } from '@/lib/platform/database/database';
import { andIf } from './visible-rows';

const { raw, sql } = Prisma;

const tables = {
  events: { owner: 'organization_id', state: 'environment', stateType: 'environment', id: 'text' },
  deliveries: { owner: 'endpoint_id', state: 'status', stateType: 'delivery_status', id: 'uuid' },
};

/** How many of the newest rows are tried before the streams, which cost a look-up each. */
const RECENT_ROWS = 2000;

export interface Selection {
  table: keyof typeof tables;
  /** A subquery that gives the ids of organizations (for events) or endpoints (for deliveries). */
  owners: Prisma.Sql;
  /** Environments (for events) or statuses (for deliveries). */
  states: readonly string[];
  type: string | undefined;
  /** The lowest id, included. */
  floor: string;
  /** The highest id, not included. */
  ceiling: string;
  count: number;
}

type Streams = Pick<Selection, 'table' | 'owners' | 'states' | 'type'>;

function fragmentsOf(selection: Streams & Partial<Selection>) {
  const names = tables[selection.table];
  return {
    table: raw(selection.table),
    owner: raw(names.owner),
    state: raw(names.state),
    states: sql`${selection.states}::text[]::${raw(names.stateType)}[]`,
    floor: sql`${selection.floor}::${raw(names.id)}`,
    ceiling: sql`${selection.ceiling}::${raw(names.id)}`,
  };
}

/** The selection as a condition on a row. `IS TRUE` makes the owners one hash, never a join. */
export function matches(selection: Selection): Prisma.Sql {
  const { owner, state, states, floor, ceiling } = fragmentsOf(selection);
  return sql`
    id >= ${floor} AND id < ${ceiling}
    AND ${state} = ANY(${states})
    ${andIf(selection.type, sql`type = ${selection.type}`)}
    AND (${owner} IN (${selection.owners})) IS TRUE`;
}

export async function queryIds(db: Queryable, query: Prisma.Sql): Promise<string[]> {
  const rows = await db.$queryRaw<{ id: string }[]>(query);
  return rows.map((row) => row.id);
}

/** `rows` is a FROM clause with its conditions. */
export async function countRows(db: Queryable, rows: Prisma.Sql): Promise<number> {
  const [row] = await db.$queryRaw<{ count: number }[]>`SELECT count(*)::int AS count ${rows}`;
  return row?.count ?? 0;
}

/** The page, if the table's newest rows fill it. They do for every filter that is not rare. */
export async function amongRecent(
  db: Queryable,
  selection: Selection,
  condition: Prisma.Sql = sql`true`,
): Promise<string[] | null> {
  const { table, floor, ceiling } = fragmentsOf(selection);
  const ids = await queryIds(
    db,
    sql`
      SELECT id FROM (
        SELECT * FROM ${table} WHERE id >= ${floor} AND id < ${ceiling}
        ORDER BY id DESC LIMIT ${RECENT_ROWS}
      ) recent
      WHERE ${condition} AND ${matches(selection)}
      ORDER BY id DESC LIMIT ${selection.count}`,
  );
  return ids.length === selection.count ? ids : null;
}

/** The streams that the selection covers. Without a type, it hops through the index for each. */
export function streamsOf(selection: Streams): Prisma.Sql {
  const { table, owner, state, states } = fragmentsOf(selection);
  const pairs = sql`(${selection.owners}) owners (owner), unnest(${states}) states (state)`;
  if (selection.type !== undefined) {
    return sql`SELECT owner, state, ${selection.type}::text FROM ${pairs}`;
  }
  return sql`
    SELECT owner, state, first.type FROM ${pairs}, LATERAL (
      SELECT type FROM ${table} WHERE ${owner} = owners.owner AND ${state} = states.state
      ORDER BY type LIMIT 1
    ) first
    UNION ALL
    SELECT owner, state, next.type FROM streams, LATERAL (
      SELECT type FROM ${table}
      WHERE ${owner} = streams.owner AND ${state} = streams.state AND type > streams.type
      ORDER BY type LIMIT 1
    ) next`;
}

function acrossStreams(db: Queryable, selection: Selection): Promise<string[]> {
  const { table, owner, state, floor, ceiling } = fragmentsOf(selection);
  // With `type =`, the planner could walk the primary key instead, and hope for an early match.
  const newestOfStream = sql`
    SELECT id FROM ${table}
    WHERE ${owner} = stream.owner AND ${state} = stream.state
      AND type >= stream.type AND (type, id) < (stream.type, ${ceiling})
    ORDER BY type DESC, id DESC`;

  return queryIds(
    db,
    sql`
      WITH RECURSIVE streams (owner, state, type) AS (${streamsOf(selection)}),
      -- A page of n rows can only come from the n streams with the newest heads.
      leading_streams AS (
        SELECT stream.* FROM streams stream, LATERAL (${newestOfStream} LIMIT 1) head
        WHERE head.id >= ${floor}
        ORDER BY head.id DESC LIMIT ${selection.count}
      )
      SELECT found.id
      FROM leading_streams stream, LATERAL (${newestOfStream} LIMIT ${selection.count}) found
      WHERE found.id >= ${floor}
      ORDER BY found.id DESC LIMIT ${selection.count}`,
  );
}

/** The ids of the newest rows of the selection, newest first. */
export async function newestIds(db: Queryable, selection: Selection): Promise<string[]> {
  return (await amongRecent(db, selection)) ?? acrossStreams(db, selection);
}
