import { Prisma, type Queryable, type Row } from '@/lib/platform/database/database';
import type { Context } from '@/lib/context';
import { readQuota, roomIn } from '@/lib/plans/quota';
import {
  recoverableDeliverySql,
  recoverableEventSql,
  weightSql,
  type Range,
} from './recoverable-sql';

export interface RecoveryCount {
  /** The events and summaries that will be sent. */
  count: number;
  /** Further events in the range that do not fit in this hour's quota, and stay as they are. */
  overQuota: number;
}

interface Missed {
  /** The events and summaries in deliveries that can be sent again. */
  resent: number;
  /** The events that never had a delivery. */
  unsent: number;
  /** The events, in the range or not, that recoveries under way will send as far as the quota goes. */
  competing: number;
  competingInRange: number;
}

function inAnySql(ranges: readonly Range[], condition: (range: Range) => Prisma.Sql): Prisma.Sql {
  return Prisma.sql`(${Prisma.join([Prisma.sql`false`, ...ranges.map(condition)], ' OR ')})`;
}

/** Leaves out what a recovery under way is sure to take up. */
async function countMissed(db: Queryable, endpointId: string, range: Range): Promise<Missed> {
  const running = await db.recovery.findMany({ where: { endpointId, status: 'running' } });
  const bounded = running.filter((recovery) => recovery.usesQuota);
  const unbounded = running.filter((recovery) => !recovery.usesQuota);
  const inRange = recoverableEventSql(range);
  const competes = inAnySql(bounded, recoverableEventSql);

  const [missed] = await db.$queryRaw<[Missed]>`
    SELECT
      (SELECT coalesce(sum(${weightSql}), 0)::int FROM ended_deliveries
       WHERE endpoint_id = ${endpointId}::uuid AND ${recoverableDeliverySql(range)}
         AND NOT ${inAnySql(running, recoverableDeliverySql)}) AS resent,
      count(*) FILTER (WHERE ${inRange})::int AS unsent,
      count(*) FILTER (WHERE ${competes})::int AS competing,
      count(*) FILTER (WHERE ${inRange} AND ${competes})::int AS "competingInRange"
    FROM stored_outcomes
    WHERE endpoint_id = ${endpointId}::uuid AND (${inRange} OR ${competes})
      AND NOT ${inAnySql(unbounded, recoverableEventSql)}`;
  return missed;
}

/** What a further recovery would add to those under way, so that asking twice counts nothing twice. */
export async function countRecoverable(
  ctx: Context,
  db: Queryable,
  endpoint: Row.Endpoint,
  range: Range,
  usesQuota: boolean,
): Promise<RecoveryCount> {
  const missed = await countMissed(db, endpoint.id, range);
  const quota = await readQuota(db, ctx.products, endpoint.organizationId, ctx.clock.now());
  const room = endpoint.mode === 'summary' ? Infinity : roomIn(quota);

  const left = missed.unsent - Math.min(missed.competingInRange, room);
  const fitting = usesQuota ? Math.min(left, Math.max(0, room - missed.competing)) : left;
  return { count: missed.resent + fitting, overQuota: left - fitting };
}
