// Which events have been withdrawn. One commit marks all the events of an operation, and from then
// on the marks are the truth: whatever sends, counts or shows an event asks them. The transitions
// in `withdraw.ts` only bring the queue in line with them, which is called settling.
import { Prisma, type RawSql, type Row } from '@/lib/platform/database/database';
import { eventIdsSql } from './carried-events';

const { sql } = Prisma;

/** What an erased event has in place of its data, which is otherwise always an object. */
export const ERASED_DATA = 'null';

/** Rises with each operation, so that a worker can tell that what it has read may be withdrawn. */
export const withdrawalCountSql = sql`(SELECT count FROM withdrawal_counter LIMIT 1)`;

export function isWithdrawnSql(eventId: Prisma.Sql): Prisma.Sql {
  return sql`((SELECT true FROM withdrawals mark WHERE mark.event_id = ${eventId} LIMIT 1) IS TRUE)`;
}

/** Of the delivery that a statement has so named. It costs nothing until something is withdrawn. */
export function holdsWithdrawnSql(delivery: string): Prisma.Sql {
  return sql`(${withdrawalCountSql} > 0 AND is_any_withdrawn(${eventIdsSql(delivery)}))`;
}

export function isWhollyWithdrawnSql(delivery: string): Prisma.Sql {
  return sql`(${withdrawalCountSql} > 0 AND NOT EXISTS (
    SELECT FROM unnest(${eventIdsSql(delivery)}) carried (id) WHERE NOT ${isWithdrawnSql(sql`carried.id`)}
  ))`;
}

export function holdsErasedSql(delivery: string): Prisma.Sql {
  return sql`((
    SELECT true FROM withdrawals mark
    WHERE mark.event_id = ANY(${eventIdsSql(delivery)}) AND mark.erases LIMIT 1
  ) IS TRUE)`;
}

export async function readWithdrawalCount(db: RawSql): Promise<number> {
  const [row] = await db.$queryRaw<[{ count: number }]>`SELECT count FROM withdrawal_counter`;
  return row.count;
}

/** Those of the events that are withdrawn. */
export async function findWithdrawn(db: RawSql, eventIds: readonly string[]): Promise<Set<string>> {
  const rows = await db.$queryRaw<{ id: string }[]>`
    SELECT event_id AS id FROM withdrawals WHERE event_id = ANY(${eventIds}::text[])`;
  return new Set(rows.map(({ id }) => id));
}

/**
 * Marking: the events that are listed for an operation are withdrawn. Workers may send what they
 * have read for another `readAheadMs` after the commit.
 */
export async function markWithdrawn(tx: RawSql, operation: Row.Operation): Promise<void> {
  // This comes first, so that two operations with events in common take turns.
  await tx.$executeRaw`UPDATE withdrawal_counter SET count = count + 1`;
  await tx.$executeRaw`
    INSERT INTO withdrawals (event_id, organization_id, erases, at, actor_label)
    SELECT event_id, organization_id, ${operation.kind === 'erase'}::boolean,
      ${operation.createdAt}::timestamptz, ${operation.actorLabel}::text
    FROM operation_events WHERE operation_id = ${operation.id}::uuid
    ON CONFLICT DO NOTHING`;
}

/** A query for the ids of the organizations' withdrawn events that are not settled yet. */
export function unsettledSql(organizationIds: readonly number[]): Prisma.Sql {
  return sql`
    SELECT event_id FROM operation_events
    WHERE organization_id = ANY(${organizationIds}::int[]) AND operation_id = ANY(ARRAY(
      SELECT id FROM operations WHERE status = 'running' AND kind IN ('withdraw', 'erase')
    ))`;
}

/** How many of the events of a query for `id` have arrived at an endpoint, alone or in a batch. */
export async function countArrived(db: RawSql, events: Prisma.Sql): Promise<number> {
  const [row] = await db.$queryRaw<[{ count: number }]>`
    SELECT count(*)::int AS count FROM (${events}) event
    WHERE (
      SELECT true FROM (
        SELECT delivery_id, true AS is_outcome FROM outcomes WHERE event_id = event.id
        UNION ALL
        SELECT delivery_id, false FROM replayed_events WHERE event_id = event.id
      ) journey
      WHERE (
        SELECT status = 'delivered' OR (is_repeat AND is_outcome) FROM deliveries
        WHERE id = journey.delivery_id LIMIT 1
      )
      LIMIT 1
    )`;
  return row.count;
}
