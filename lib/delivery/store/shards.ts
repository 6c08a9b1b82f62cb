// The organizations are dealt over a fixed number of shards, and one worker at a time sends for a
// shard. Taking a shard raises its fence, which voids the writes of whoever held it before.
import { Prisma, type RawSql } from '@/lib/platform/database/database';

/** Also the most workers that can send at once. The table `shards` has a row for each. */
export const SHARD_COUNT = 32;
export const allShardNumbers = Array.from({ length: SHARD_COUNT }, (_, number) => number);

export interface Shard {
  number: number;
  fence: number;
}

export function shardOf(organizationId: number): number {
  return organizationId % SHARD_COUNT;
}

export function shardOfSql(organizationId: Prisma.Sql): Prisma.Sql {
  return Prisma.sql`${organizationId} % ${Prisma.raw(String(SHARD_COUNT))}`;
}

export function raiseFences(db: RawSql, numbers: readonly number[]): Promise<Shard[]> {
  return db.$queryRaw<Shard[]>`
    UPDATE shards SET fence = fence + 1
    WHERE number IN (
      SELECT number FROM shards WHERE number = ANY(${numbers}::int[]) ORDER BY number FOR UPDATE
    )
    RETURNING number, fence`;
}

export function readFences(db: RawSql): Promise<Shard[]> {
  return db.$queryRaw<Shard[]>`SELECT number, fence FROM shards`;
}
