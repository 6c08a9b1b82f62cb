// Conditions that publishing, the lanes and the sweep must agree on. Each reads a row of `lanes`
// that the statement has named `lane`.
import { BATCH_WAIT_MS, MAX_BATCH_EVENTS } from '@/lib/destinations/batching';
import { Prisma } from '@/lib/platform/database/database';

/** The endpoint is failing and has a retry ahead, so no new batch is made for it. */
export const isHeldSql = Prisma.sql`(
  lane.failing_since IS NOT NULL AND (
    SELECT true FROM deliveries
    WHERE endpoint_id = lane.endpoint_id AND status = 'pending' AND failures > 0
    ORDER BY background DESC, due_at DESC
    LIMIT 1
  ) IS NOT NULL
)`;

const waitingSql = Prisma.sql`
  SELECT event_id FROM outcomes
  WHERE endpoint_id = lane.endpoint_id AND decision = 'waiting'
  ORDER BY event_id`;

/** When the next batch is to be made: at once if it is full. Null if nothing waits, or while held. */
export const batchDueAtSql = Prisma.sql`(
  SELECT CASE
    WHEN ${isHeldSql} THEN NULL
    WHEN (${waitingSql} OFFSET ${Prisma.raw(String(MAX_BATCH_EVENTS - 1))} LIMIT 1) IS NOT NULL THEN received_at
    ELSE received_at + interval '${Prisma.raw(String(BATCH_WAIT_MS))} ms'
  END
  FROM events WHERE id = (${waitingSql} LIMIT 1)
)`;
