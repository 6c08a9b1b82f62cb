import type { Prisma, Queryable, Row } from '@/lib/platform/database/database';
import type { Context } from '@/lib/context';
import { readQuota, roomIn } from '@/lib/plans';
import {
  anyOfSql,
  isSelectedSql,
  isTakenSql,
  lostWithDeliveriesSql,
  neverSentSql,
  type Selection,
} from '@/lib/recovery';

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
  const bounded = running.filter(({ operation }) => operation.usesQuota);
  const unbounded = running.filter(({ operation }) => !operation.usesQuota);
  const inAny = (some: Selection[]): Prisma.Sql => anyOfSql(some.map(isSelectedSql));
  const relevant = [selection, ...bounded];

  const [losses] = await db.$queryRaw<[Losses]>`
    SELECT
      count(*) FILTER (WHERE NOT is_metered AND is_selected AND NOT competes)::int AS free,
      count(*) FILTER (WHERE is_metered AND is_selected)::int AS metered,
      count(*) FILTER (WHERE is_metered AND competes)::int AS competing,
      count(*) FILTER (WHERE is_metered AND competes AND is_selected)::int AS "competingSelected"
    FROM (
      SELECT is_metered, ${isSelectedSql(selection)} AS is_selected, ${inAny(bounded)} AS competes
      FROM (
        ${lostWithDeliveriesSql(endpoint, relevant)} UNION ALL ${neverSentSql(endpoint, relevant)}
      ) loss
      WHERE ${isTakenSql(endpoint)} AND NOT ${inAny(unbounded)}
    ) marked`;
  return losses;
}

/** How many more events the plan lets a recovery send in this hour. Summaries use none of it. */
export async function readRoom(
  ctx: Context,
  db: Queryable,
  endpoint: Row.Endpoint,
): Promise<number> {
  if (endpoint.mode === 'summary') return Infinity;
  return roomIn(await readQuota(ctx, db, endpoint.organizationId, ctx.clock.now()));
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
