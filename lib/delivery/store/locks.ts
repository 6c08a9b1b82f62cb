// Locks are taken in this order, by everyone, and several of one kind in the order of their ids:
//
// 1. An organization's history, which keeps pruning away from what is being brought back.
// 2. The organization, on which publishes and changes of settings take turns.
// 3. A shard, whose fence must not move while its holder writes.
// 4. A lane, without which none of its endpoint's deliveries ends.
// 5. Anything else.
//
// A statement that serves many customers at once skips what is locked instead of waiting, so that
// one customer cannot hold up the others.
import { lockOrganization, type EndpointWithOrganization } from '@/lib/access';
import { Prisma, type Queryable, type RawSql, type Row } from '@/lib/platform/database/database';
import { jsonRows } from '@/lib/platform/database/json-rows';
import { lockByNames } from '@/lib/platform/database/named-lock';
import { notFound } from '@/lib/values/refusal';
import { shardOfSql, type Shard } from './shards';

export interface LockedEndpoint {
  endpoint: EndpointWithOrganization;
  lane: Row.Lane;
}

/** It is not the organization's own lock, so that publishing never waits for pruning. */
export async function lockHistory(tx: Queryable, organizationId: number): Promise<void> {
  await lockHistories(tx, [organizationId]);
}

export async function lockHistories(tx: RawSql, organizationIds: readonly number[]): Promise<void> {
  await lockByNames(
    tx,
    [...new Set(organizationIds)].map((id) => `history ${id}`),
  );
}

/** Locks those of the organizations that still exist, with all of their lanes. */
export async function lockOrganizations(tx: RawSql, ids: readonly number[]): Promise<void> {
  const distinct = [...new Set(ids)];
  await tx.$executeRaw`
    SELECT FROM organizations WHERE id = ANY(${distinct}::int[]) ORDER BY id FOR NO KEY UPDATE`;
  await tx.$executeRaw`
    SELECT FROM lanes
    WHERE endpoint_id = ANY(ARRAY(SELECT id FROM endpoints WHERE organization_id = ANY(${distinct}::int[])))
    ORDER BY endpoint_id FOR NO KEY UPDATE`;
}

/** Keeps the worker from recording attempts or making batches for this endpoint meanwhile. */
export async function lockLane(tx: RawSql, endpointId: string): Promise<void> {
  await tx.$executeRaw`SELECT FROM lanes WHERE endpoint_id = ${endpointId}::uuid FOR NO KEY UPDATE`;
}

/** Takes the locks that a change to an endpoint needs, and reads it as it is under them. */
export async function lockEndpoint(
  tx: Queryable,
  { id, organizationId }: Pick<Row.Endpoint, 'id' | 'organizationId'>,
  { includeDeleted = false } = {},
): Promise<LockedEndpoint> {
  await lockOrganization(tx, organizationId);
  await lockLane(tx, id);

  const found = await tx.endpoint.findUniqueOrThrow({
    where: { id },
    include: { organization: true },
  });
  if (found.deletedAt !== null && !includeDeleted) throw notFound('endpoint');
  return { endpoint: found, lane: await tx.lane.findUniqueOrThrow({ where: { endpointId: id } }) };
}

/** A lane as a worker names it, with the shard under which it holds it. */
export interface HeldLane {
  id: string;
  organizationId: number;
  shard: Shard;
}

/** Defines `shard`: the shards of those lanes that are still this worker's, and now stay so. */
export function lockHeldShardsSql(lanes: readonly HeldLane[]): Prisma.Sql {
  const shards = [...new Set(lanes.map((lane) => lane.shard))];
  return Prisma.sql`
    shard AS MATERIALIZED (
      SELECT number FROM shards
      WHERE (number, fence) IN ${jsonRows(shards, { number: 'int', fence: 'int' })}
      ORDER BY number FOR SHARE
    )`;
}

/**
 * Defines `lane`: the rows of those lanes that nobody else has locked, and whose shards are still
 * this worker's. Every write of a worker goes through it, which is what stops one that was frozen
 * and given up for dead.
 */
export function lockHeldLanesSql(lanes: readonly HeldLane[]): Prisma.Sql {
  return Prisma.sql`
    ${lockHeldShardsSql(lanes)},
    lane AS MATERIALIZED (
      SELECT * FROM lanes
      WHERE endpoint_id = ANY(ARRAY(
        SELECT id FROM ${jsonRows(lanes, { id: 'uuid', organizationId: 'int' })} held
        WHERE ${shardOfSql(Prisma.sql`"organizationId"`)} IN (SELECT number FROM shard)
      ))
      FOR NO KEY UPDATE SKIP LOCKED
    )`;
}

/** Takes all that a worker needs to change one endpoint. Null if it is gone, or no longer its own. */
export async function lockAsHolder(tx: Queryable, held: HeldLane): Promise<LockedEndpoint | null> {
  // The caller comes back later, and serves other customers meanwhile.
  await tx.$executeRaw`SET LOCAL lock_timeout = '250ms'`;
  const rows = await tx.$queryRaw<{ number: number }[]>`
    SELECT number FROM shards
    WHERE number = ${held.shard.number} AND fence = ${held.shard.fence}
      AND EXISTS (SELECT FROM organizations WHERE id = ${held.organizationId} FOR NO KEY UPDATE)
    FOR SHARE`;
  return rows.length === 0 ? null : lockEndpoint(tx, held, { includeDeleted: true });
}
