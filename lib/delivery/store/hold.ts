// How a delivery gets its place at an ordered endpoint. Whatever is queued there is held, in a
// group and with a number, and only `releaseTurns` ever lets one go. So whoever queues need not
// look at the others, and cannot race with the ending of the one before.
import { Prisma, type RawSql } from '@/lib/platform/database/database';
import type { Line } from '../lines';
import { eventIdsSql } from './carried-events';

const { sql, raw } = Prisma;

const ROWS_PER_STEP = 2000;

/** The group of batches, summaries and polls, which may hold any keys. That of a key is its hash. */
export const SHARED_GROUP = '1';
export const sharedGroupSql = raw(SHARED_GROUP);

/** Of a row of `endpoints`. One that is polled hands out what is held, all of it in order. */
export const takesTurnsSql = sql`(ordered AND mode <> 'poll')`;

/** What has no number, as a summary or an event from before there were any, goes first, by time. */
function numberOfTimeSql(time: string): Prisma.Sql {
  return raw(`(extract(epoch FROM ${time}) * 1000)::bigint - (1::bigint << 62)`);
}

/** Of a row of `events`. */
const eventNumberSql = sql`coalesce(order_number, ${numberOfTimeSql('received_at')})`;

export function numberOfEventSql(eventId: Prisma.Sql): Prisma.Sql {
  return sql`(SELECT ${eventNumberSql} FROM events WHERE id = ${eventId} LIMIT 1)`;
}

/**
 * Joins `turn` to the deliveries that a statement has so named. Its `order_group` and
 * `order_number` are null at an endpoint that is not ordered.
 */
export function joinTurnSql(deliveries: string): Prisma.Sql {
  const own = raw(deliveries);
  return sql`
    LEFT JOIN LATERAL (
      SELECT
        CASE WHEN ${own}.kind = 'event' AND mode = 'event'
          THEN hashtextextended(coalesce(first.ordering_key, ''), 0) ELSE ${sharedGroupSql}
        END AS order_group,
        coalesce(first.number, ${numberOfTimeSql(`${deliveries}.window_from`)}) AS order_number
      FROM endpoints LEFT JOIN LATERAL (
        SELECT ordering_key, ${eventNumberSql} AS number FROM events
        WHERE id = ANY(${eventIdsSql(deliveries)})
        ORDER BY 2 LIMIT 1
      ) first ON true
      WHERE endpoints.id = ${own}.endpoint_id AND ordered AND ${own}.kind <> 'test' LIMIT 1
    ) turn ON true`;
}

/** The values of `line`, `order_group` and `order_number`, after `joinTurnSql`. */
export function turnValuesSql(line: Line): Prisma.Sql {
  const held = line === 'recovered' ? 'held_recovered' : 'held';
  return sql`
    CASE WHEN turn.order_group IS NULL THEN ${line}::delivery_line ELSE ${held}::delivery_line END,
    turn.order_group, turn.order_number`;
}

/** The line that a held row of `pending_deliveries` goes to. */
export const servedLineSql = sql`
  CASE line WHEN 'held' THEN 'new' WHEN 'held_recovered' THEN 'recovered' ELSE line END`;

/** A live delivery of the shared group has yet to end at that endpoint. */
export function hasSharedSql(endpointId: Prisma.Sql): Prisma.Sql {
  return sql`((
    SELECT true FROM pending_deliveries
    WHERE endpoint_id = ${endpointId} AND order_group = ${sharedGroupSql}
      AND line IN ('asked', 'retry', 'new', 'held')
    ORDER BY line, order_number LIMIT 1
  ) IS TRUE)`;
}

/** Recover and Replay queue in steps, in an order of their own, so theirs wait until all is queued. */
export function isRecoveringSql(endpointId: Prisma.Sql): Prisma.Sql {
  return sql`((
    SELECT true FROM operations WHERE endpoint_id = ${endpointId} AND status = 'running' LIMIT 1
  ) IS TRUE)`;
}

/** A batch mode has left events that are in no batch yet. */
export function hasWaitingSql(endpointId: Prisma.Sql): Prisma.Sql {
  return sql`((
    SELECT true FROM waiting_events WHERE endpoint_id = ${endpointId} ORDER BY event_id LIMIT 1
  ) IS TRUE)`;
}

/**
 * Holding: some of what an endpoint had queued before it was ordered, or in another mode, gets its
 * place. Returns whether more may be left. Needs `lockEndpoint`, with no attempt under way.
 */
export async function holdSome(tx: RawSql, endpointId: string): Promise<boolean> {
  const deliveries = await tx.$executeRaw`
    UPDATE pending_deliveries
    SET line = CASE WHEN line IN ('recovered', 'held_recovered') THEN 'held_recovered' ELSE 'held' END::delivery_line,
      scheduled_at = NULL, order_number = turn.order_number,
      order_group = CASE WHEN pending_deliveries.order_group = ${sharedGroupSql}
        THEN ${sharedGroupSql} ELSE turn.order_group END
    FROM (
      (SELECT id, endpoint_id, kind, event_id, batch_event_ids, window_from FROM pending_deliveries
       WHERE endpoint_id = ${endpointId}::uuid AND line < 'held' AND kind <> 'test'
       LIMIT ${ROWS_PER_STEP})
      UNION ALL
      (SELECT id, endpoint_id, kind, event_id, batch_event_ids, window_from FROM pending_deliveries
       WHERE endpoint_id = ${endpointId}::uuid AND line >= 'held'
         AND order_group IS DISTINCT FROM ${sharedGroupSql}
         AND (order_group IS NULL OR (SELECT mode <> 'event' FROM endpoints WHERE id = ${endpointId}::uuid))
       LIMIT ${ROWS_PER_STEP})
    ) unsorted
    ${joinTurnSql('unsorted')}
    WHERE pending_deliveries.id = unsorted.id`;
  const events = await tx.$executeRaw`
    UPDATE waiting_events SET order_number = ${numberOfEventSql(sql`event_id`)}
    WHERE endpoint_id = ${endpointId}::uuid AND event_id = ANY(ARRAY(
      SELECT event_id FROM waiting_events
      WHERE endpoint_id = ${endpointId}::uuid AND order_number IS NULL LIMIT ${ROWS_PER_STEP}
    ))`;
  return Math.max(deliveries, events) >= ROWS_PER_STEP;
}

/** Freeing: the same for an endpoint that is no longer ordered, where all goes side by side. */
export async function freeSome(tx: RawSql, endpointId: string, now: Date): Promise<boolean> {
  const deliveries = await tx.$executeRaw`
    UPDATE pending_deliveries
    SET line = ${servedLineSql}, due_at = CASE WHEN line >= 'held' THEN ${now} ELSE due_at END,
      order_group = NULL, order_number = NULL
    WHERE id = ANY(ARRAY(
      (SELECT id FROM pending_deliveries WHERE endpoint_id = ${endpointId}::uuid AND line >= 'held'
       ORDER BY line, due_at LIMIT ${ROWS_PER_STEP})
      UNION ALL
      (SELECT id FROM pending_deliveries
       WHERE endpoint_id = ${endpointId}::uuid AND line < 'held' AND order_group IS NOT NULL
       LIMIT ${ROWS_PER_STEP})
    ))`;
  return deliveries >= ROWS_PER_STEP;
}
