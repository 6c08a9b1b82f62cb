import { stillPassesSql } from '@/lib/filters';
import { Prisma, type Queryable, type Row } from '@/lib/platform/database/database';
import type { Context } from '@/lib/context';
import {
  anyOfSql,
  isSelectedSql,
  isTakenSql,
  lostWithDeliveriesSql,
  neverSentSql,
  type Selection,
} from '@/lib/recovery';
import { readRoom } from '../quota';

export interface RecoveryCount {
  /** The events and summaries that will be sent. */
  count: number;
  /** Further events in the range that do not fit in this hour's quota, and stay as they are. */
  overQuota: number;
}

interface Losses {
  /** Summaries, and events that have counted against the plan's limit already. */
  free: number;
  metered: number;
  /** The events, selected or not, that recoveries under way will send as far as the quota goes. */
  competing: number;
  competingSelected: number;
}

/** A stored recovery as a selection of losses. */
export function selectionOf(recovery: Row.Recovery): Selection {
  if (!recovery.isNarrowed) return recovery;
  const among = Prisma.sql`
    SELECT event_id FROM operation_events WHERE operation_id = ${recovery.id}::uuid`;
  return { ...recovery, among };
}

/** The selected losses of both kinds, as far as the endpoint takes them today. */
async function takenLossesSql(
  db: Queryable,
  endpoint: Row.Endpoint,
  selections: Selection[],
): Promise<Prisma.Sql> {
  const rows = Prisma.sql`
    ${lostWithDeliveriesSql(endpoint, selections)} UNION ALL ${neverSentSql(endpoint, selections)}`;
  const passes = await stillPassesSql(db, endpoint, rows);
  return Prisma.sql`SELECT * FROM (${rows}) loss WHERE ${passes} AND ${isTakenSql(endpoint)}`;
}

/** A query for the selected losses that are events, and that the endpoint takes today. */
export async function lostEventIdsSql(
  db: Queryable,
  endpoint: Row.Endpoint,
  selection: Selection,
): Promise<Prisma.Sql> {
  const taken = await takenLossesSql(db, endpoint, [selection]);
  return Prisma.sql`SELECT event_id FROM (${taken}) loss WHERE event_id IS NOT NULL`;
}

/** Leaves out what a recovery under way is sure to take up. */
async function countLosses(
  db: Queryable,
  endpoint: Row.Endpoint,
  selection: Selection,
): Promise<Losses> {
  const running = await db.recovery.findMany({
    where: { operation: { endpointId: endpoint.id, status: 'running' } },
    include: { operation: true },
  });
  const bounded = running.filter(({ operation }) => operation.usesQuota).map(selectionOf);
  const unbounded = running.filter(({ operation }) => !operation.usesQuota).map(selectionOf);
  const inAny = (some: Selection[]): Prisma.Sql => anyOfSql(some.map(isSelectedSql));
  const rows = await takenLossesSql(db, endpoint, [selection, ...bounded]);

  const [losses] = await db.$queryRaw<[Losses]>`
    SELECT
      count(*) FILTER (WHERE NOT is_metered AND is_selected AND NOT competes)::int AS free,
      count(*) FILTER (WHERE is_metered AND is_selected)::int AS metered,
      count(*) FILTER (WHERE is_metered AND competes)::int AS competing,
      count(*) FILTER (WHERE is_metered AND competes AND is_selected)::int AS "competingSelected"
    FROM (
      SELECT is_metered, ${isSelectedSql(selection)} AS is_selected, ${inAny(bounded)} AS competes
      FROM (${rows}) loss
      WHERE NOT ${inAny(unbounded)}
    ) marked`;
  return losses;
}

/** What a further recovery would add to those under way, so that asking twice counts nothing twice. */
export async function countRecoverable(
  ctx: Context,
  db: Queryable,
  endpoint: Row.Endpoint,
  selection: Selection,
  usesQuota: boolean,
): Promise<RecoveryCount> {
  const losses = await countLosses(db, endpoint, selection);
  const room = await readRoom(ctx, db, endpoint);

  const left = losses.metered - Math.min(losses.competingSelected, room);
  const fitting = usesQuota ? Math.min(left, Math.max(0, room - losses.competing)) : left;
  return { count: losses.free + fitting, overQuota: left - fitting };
}
