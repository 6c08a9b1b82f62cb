// What a recovery takes up, as conditions.
import { eventIdFloor, uuidFloor } from '@/lib/values/ids';
import { Prisma, type Row } from '@/lib/platform/database/database';

export type Range = Pick<Row.Recovery, 'rangeFrom' | 'rangeTo' | 'createdAt'>;

/** Of a row of `deliveries`. One that fails again meanwhile has ended later, and is not taken twice. */
export function recoverableDeliverySql({ rangeFrom, rangeTo, createdAt }: Range): Prisma.Sql {
  return Prisma.sql`(
    status IN ('failed', 'cancelled') AND kind <> 'test' AND ended_at <= ${createdAt}
    AND id >= ${uuidFloor(rangeFrom)}::uuid AND id < ${uuidFloor(rangeTo)}::uuid
    AND NOT is_repeat AND replaced_by IS NULL
  )`;
}

/** Of a row of `outcomes`: an event that never had a delivery. */
export function recoverableEventSql({ rangeFrom, rangeTo }: Range): Prisma.Sql {
  return Prisma.sql`(
    decision IN ('over_quota', 'backlog_full', 'paused')
    AND event_id >= ${eventIdFloor(rangeFrom)} AND event_id < ${eventIdFloor(rangeTo)}
  )`;
}

/** How many events a row of `deliveries` stands for. A summary counts as one. */
export const weightSql = Prisma.sql`greatest(cardinality(batch_event_ids), 1)`;
