import type { AttemptSummary, DeliveryView, AttemptView } from '../history';
import { readBlockers } from '@/lib/delivery';
import type { Queryable } from '@/lib/platform/database/database';
import { readEndpointLabels } from '../read-labels';
import { isWhollyWithdrawnSql } from '@/lib/delivery';

/** All null for a delivery without attempts. */
type AttemptColumns = Pick<AttemptSummary, 'cause' | 'error'> & { httpStatus: number | null } & (
    | Pick<AttemptSummary, 'number' | 'startedAt' | 'durationMs' | 'extra'>
    | { number: null; startedAt: null; durationMs: null; extra: null }
  );

type DeliveryRow = Omit<
  DeliveryView,
  'organization' | 'endpoint' | 'lastAttempt' | 'isHeld' | 'waitsFor'
> &
  AttemptColumns;

/** Newest first. The caller has checked that the actor may see these. */
export async function readDeliveries(
  db: Queryable,
  ids: readonly string[],
): Promise<DeliveryView[]> {
  if (ids.length === 0) return [];
  const rows = await db.$queryRaw<DeliveryRow[]>`
    SELECT d.id, d.endpoint_id AS "endpointId", d.kind, d.type, d.event_id AS "eventId",
      CASE WHEN d.kind = 'batch' THEN cardinality(d.batch_event_ids) END AS "batchSize",
      d.window_from AS "windowFrom", d.window_to AS "windowTo",
      d.status, d.cancel_reason AS "cancelReason", d.is_repeat AS "isRepeat",
      d.format, d.replaced_by AS "replacedBy", withdrawn.whole AS "isWithdrawn",
      d.is_replaced AND (d.replaced_by IS NOT NULL OR NOT withdrawn.whole) AS "isReplaced",
      (SELECT id FROM ended_deliveries WHERE replaced_by = d.id ORDER BY id LIMIT 1) AS replaces,
      d.attempt_count AS "attemptCount",
      d.due_at AS "nextAttemptAt", d.created_at AS "createdAt", d.ended_at AS "endedAt",
      last.number, last.started_at AS "startedAt", last.duration_ms AS "durationMs", last.extra,
      last.status AS "httpStatus", last.cause, last.error
    FROM deliveries d
    CROSS JOIN LATERAL (SELECT ${isWhollyWithdrawnSql('d')} AS whole LIMIT 1) withdrawn
    LEFT JOIN LATERAL (
      SELECT * FROM attempts WHERE delivery_id = d.id ORDER BY number DESC LIMIT 1
    ) last ON true
    WHERE d.id = ANY(${ids}::uuid[])
    ORDER BY d.id DESC`;

  const endpoints = await readEndpointLabels(
    db,
    rows.map((row) => row.endpointId),
  );
  const pendingIds = rows.filter(({ status }) => status === 'pending').map(({ id }) => id);
  const blockers = await readBlockers(db, pendingIds);
  return rows.flatMap((row) => {
    const { number, startedAt, durationMs, extra, httpStatus, cause, error, ...delivery } = row;
    const endpoint = endpoints.get(delivery.endpointId);
    if (endpoint === undefined) return [];

    const result = { status: httpStatus, cause, error };
    const lastAttempt =
      number === null ? null : { number, startedAt, durationMs, extra, ...result };
    const isHeld = blockers.has(row.id);
    const turn = {
      isHeld,
      waitsFor: blockers.get(row.id) ?? null,
      nextAttemptAt: isHeld ? null : row.nextAttemptAt,
    };
    return { ...delivery, ...turn, organization: endpoint.organization, endpoint, lastAttempt };
  });
}

/** Oldest first. */
export function readAttempts(db: Queryable, deliveryId: string): Promise<AttemptView[]> {
  return db.$queryRaw<AttemptView[]>`
    SELECT number, started_at AS "startedAt", duration_ms AS "durationMs", extra,
      status, cause, error, response
    FROM attempts WHERE delivery_id = ${deliveryId}::uuid ORDER BY number`;
}
