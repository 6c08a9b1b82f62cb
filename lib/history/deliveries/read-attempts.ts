import type { AttemptView } from '../history';
import type { Queryable } from '@/lib/platform/database/database';

/** Oldest first. */
export function readAttempts(db: Queryable, deliveryId: string): Promise<AttemptView[]> {
  return db.$queryRaw<AttemptView[]>`
    SELECT number, started_at AS "startedAt", duration_ms AS "durationMs", extra,
      status, cause, error, response
    FROM attempts WHERE delivery_id = ${deliveryId}::uuid ORDER BY number`;
}
