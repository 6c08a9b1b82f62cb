// Removing: how pruning and erasure take rows out of the history. Each piece takes a query for
// the ids, and each removal is a list of `WITH` parts.
import { Prisma } from '@/lib/platform/database/database';
import { replayCarriersSql } from './replays';

/** A query for those of the events that wait for a batch, or are in a pending delivery. */
export function stillToSendSql(ids: Prisma.Sql): Prisma.Sql {
  return Prisma.sql`
    SELECT event_id FROM waiting_events WHERE event_id = ANY(ARRAY(${ids}))
    UNION ALL
    SELECT event_id FROM pending_deliveries WHERE event_id = ANY(ARRAY(${ids}))
    UNION ALL
    SELECT event_id FROM (
      SELECT event_id, delivery_id FROM stored_outcomes WHERE event_id = ANY(ARRAY(${ids}))
      UNION ALL ${replayCarriersSql(ids)}
    ) carried
    WHERE (SELECT true FROM pending_deliveries WHERE id = delivery_id LIMIT 1)`;
}

/** An event's own deliveries go with it, as their bodies are made from it. */
export function removeEventsSql(ids: Prisma.Sql): Prisma.Sql {
  return Prisma.sql`
    gone_events AS (DELETE FROM events WHERE id = ANY(ARRAY(${ids}))),
    gone_outcomes AS (DELETE FROM stored_outcomes WHERE event_id = ANY(ARRAY(${ids}))),
    gone_marks AS (DELETE FROM withdrawals WHERE event_id = ANY(ARRAY(${ids}))),
    gone_replays AS (DELETE FROM replayed_events WHERE event_id = ANY(ARRAY(${ids}))),
    gone_own_deliveries AS (
      DELETE FROM ended_deliveries WHERE event_id = ANY(ARRAY(${ids}))
      RETURNING id, attempt_count > 1 OR attempt_started_at IS NULL AS has_stored_attempts
    ),
    gone_own_attempts AS (
      DELETE FROM stored_attempts
      WHERE delivery_id = ANY(ARRAY(SELECT id FROM gone_own_deliveries WHERE has_stored_attempts))
    )`;
}

export function removeEndedDeliveriesSql(ids: Prisma.Sql): Prisma.Sql {
  return Prisma.sql`
    gone_deliveries AS (DELETE FROM ended_deliveries WHERE id = ANY(ARRAY(${ids}))),
    gone_attempts AS (DELETE FROM stored_attempts WHERE delivery_id = ANY(ARRAY(${ids})))`;
}

/** Only erasure removes what is still to be sent. */
export function removeUnsentSql(deliveryIds: Prisma.Sql, eventIds: Prisma.Sql): Prisma.Sql {
  return Prisma.sql`
    gone_pending AS (DELETE FROM pending_deliveries WHERE id = ANY(ARRAY(${deliveryIds}))),
    gone_waiting AS (DELETE FROM waiting_events WHERE event_id = ANY(ARRAY(${eventIds})))`;
}
