// The journeys that Replay gives to events. One that has arrived, or is on its way, keeps its
// outcome, and the replay goes beside it: whatever becomes of that, nothing is lost. For any other
// event the replay takes over, and is its outcome from then on.
import { Prisma, type RawSql, type Row } from '@/lib/platform/database/database';
import { jsonRows } from '@/lib/platform/database/json-rows';

const { sql } = Prisma;

/** A query for the events of a query, each with the deliveries in which it was replayed. */
export function replayCarriersSql(eventIds: Prisma.Sql): Prisma.Sql {
  return sql`
    SELECT event_id, delivery_id FROM replayed_events
    WHERE event_id = ANY(ARRAY(${eventIds})) AND delivery_id IS NOT NULL`;
}

/** The delivery that a statement has named `lost` is a repeat that a replay made of this event. */
export function isReplayedRepeatSql(eventId: Prisma.Sql): Prisma.Sql {
  return sql`(lost.is_repeat AND (
    SELECT true FROM replayed_events replay
    WHERE replay.event_id = ${eventId} AND replay.delivery_id = lost.id LIMIT 1
  ) IS TRUE)`;
}

/**
 * A replay may have put events beside their outcomes in the row of `removed`. All of a replay's
 * events are noted, so the first tells, and a single event that is no repeat needs no look at all.
 */
export const mayGoBesideSql = sql`
  CASE WHEN removed.is_repeat OR removed.kind = 'batch' THEN (
    SELECT true FROM replayed_events replay
    WHERE replay.event_id = coalesce(removed.event_id, removed.batch_event_ids[1])
      AND replay.delivery_id = removed.id
    LIMIT 1
  ) END`;

/**
 * Replaying: the journeys are noted. An outcome that only an event's own delivery stood for is
 * stored, as the event now has two of those. Needs the lane's lock.
 */
export async function noteReplays(
  tx: RawSql,
  replays: readonly Row.ReplayedEvent[],
): Promise<void> {
  const rows = jsonRows(replays, {
    eventId: 'text',
    operationId: 'uuid',
    organizationId: 'int',
    endpointId: 'uuid',
    at: 'timestamptz',
    deliveryId: 'uuid',
    since: 'timestamptz',
    earlierDeliveryId: 'uuid',
    isBeside: 'boolean',
  });
  await tx.$executeRaw`
    WITH replay AS MATERIALIZED ${rows},
    kept_outcomes AS (
      INSERT INTO stored_outcomes (event_id, endpoint_id, organization_id, decision, delivery_id)
      SELECT "eventId", "endpointId", "organizationId", 'queued', "earlierDeliveryId"
      FROM replay WHERE "isBeside" AND "earlierDeliveryId" IS NOT NULL
      ON CONFLICT DO NOTHING
    )
    INSERT INTO replayed_events (event_id, operation_id, organization_id, endpoint_id, at,
      delivery_id, since, earlier_delivery_id, is_beside)
    SELECT "eventId", "operationId", "organizationId", "endpointId", at,
      "deliveryId", since, "earlierDeliveryId", "isBeside"
    FROM replay`;
}

/**
 * Following: replays go on in the deliveries that theirs were drafted anew in. Returns, for those
 * successors, the events that they carry beside their outcomes.
 */
export function followReplays(
  tx: RawSql,
  moves: readonly { eventId: string; oldId: string; newId: string }[],
): Promise<{ eventId: string; deliveryId: string }[]> {
  return tx.$queryRaw<{ eventId: string; deliveryId: string }[]>`
    WITH followed AS (
      UPDATE replayed_events SET delivery_id = "newId"
      FROM ${jsonRows(moves, { eventId: 'text', oldId: 'uuid', newId: 'uuid' })} move
      WHERE event_id = ANY(${moves.map(({ eventId }) => eventId)}::text[])
        AND event_id = "eventId" AND delivery_id = "oldId"
      RETURNING event_id, delivery_id, is_beside
    )
    SELECT event_id AS "eventId", delivery_id AS "deliveryId" FROM followed WHERE is_beside`;
}

/** Uncounting: the replays of a query's events leave the summaries whose windows are still open. */
export async function uncountReplays(tx: RawSql, eventIds: Prisma.Sql): Promise<void> {
  await tx.$executeRaw`
    WITH removed AS (
      DELETE FROM replayed_events replay
      WHERE event_id = ANY(ARRAY(${eventIds})) AND since IS NOT NULL
        AND since >= (SELECT window_from FROM endpoints WHERE id = replay.endpoint_id)
      RETURNING *, (SELECT type FROM events WHERE id = event_id LIMIT 1)
    )
    UPDATE summary_counts SET count = count - gone
    FROM (
      SELECT endpoint_id AS id, since, type AS name, count(*) AS gone
      FROM removed WHERE is_beside GROUP BY 1, 2, 3
    ) uncounted
    WHERE endpoint_id = id AND window_from = since AND type = name`;
}
