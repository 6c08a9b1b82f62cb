import { Prisma } from '@/lib/platform/database/database';

/**
 * The ids of the events in the delivery that a statement has so named: a batch's, or its one. A
 * summary has neither, and gets an array with one null.
 */
export function eventIdsSql(delivery: string): Prisma.Sql {
  return Prisma.raw(`coalesce(${delivery}.batch_event_ids, ARRAY[${delivery}.event_id])`);
}
