// What an endpoint has missed, as SQL. The card's count, Recover's count and Recover's steps all
// read these rows, so they cannot disagree.
//
// A row is an event, or a summary. It was lost either with a delivery that failed or was cancelled,
// or before it ever had one. It stops being a row when it is queued again.
import { hasArrivedElsewhereSql, heldEventsSql, isWithdrawnSql } from '@/lib/delivery';
import { Prisma, type Row } from '@/lib/platform/database/database';
import { eventIdFloor, uuidFloor } from '@/lib/values/ids';
import { addMs } from '@/lib/values/time';
import { prefixOf } from '@/lib/values/type-choice';

const { sql } = Prisma;

const THE_BEGINNING = new Date(0);

/** Which of an endpoint's losses are meant. A stored recovery is one. */
export type Selection = Pick<
  Row.Recovery,
  'rangeFrom' | 'rangeTo' | 'createdAt' | 'lostFrom' | 'nextEndedAt' | 'nextEventId'
> & {
  /** A query for the only events that it takes. Without one, it takes summaries too. */
  among?: Prisma.Sql;
};

/** All that has been lost and not dismissed. */
export function selectMissed(endpoint: Row.Endpoint, now: Date): Selection {
  return {
    ...selectSince(THE_BEGINNING, now),
    lostFrom: endpoint.missedFrom ?? THE_BEGINNING,
    nextEndedAt: endpoint.missedFrom,
    nextEventId: endpoint.missedFromEventId,
  };
}

/** All that was received or made since a time and has been lost, dismissed or not. */
export function selectSince(rangeFrom: Date, now: Date): Selection {
  return {
    rangeFrom,
    rangeTo: addMs(now, 1),
    createdAt: now,
    lostFrom: null,
    nextEndedAt: null,
    nextEventId: null,
  };
}

export function anyOfSql(conditions: readonly Prisma.Sql[]): Prisma.Sql {
  return sql`(${Prisma.join([sql`false`, ...conditions], ' OR ')})`;
}

function isAmongSql({ among }: Selection): Prisma.Sql {
  return among === undefined ? sql`true` : sql`(event_id IN (${among})) IS TRUE`;
}

/** A delivery that fails again meanwhile has ended later, and is not selected twice. */
function deliveryIsSelectedSql(selection: Selection): Prisma.Sql {
  const { rangeFrom, rangeTo, createdAt, nextEndedAt } = selection;
  return sql`(
    ended_at >= ${nextEndedAt ?? THE_BEGINNING} AND ended_at <= ${createdAt}
    AND delivery_id >= ${uuidFloor(rangeFrom)}::uuid AND delivery_id < ${uuidFloor(rangeTo)}::uuid
    AND ${isAmongSql(selection)}
  )`;
}

/** An event is lost when it is received, or later if a pause finds it waiting for its batch. */
function eventIsSelectedSql(selection: Selection): Prisma.Sql {
  const { rangeFrom, rangeTo, lostFrom, nextEventId } = selection;
  const isLostSince =
    lostFrom === null
      ? sql`true`
      : sql`(event_id >= ${eventIdFloor(lostFrom)} OR since >= ${lostFrom})`;
  return sql`(
    event_id >= ${nextEventId ?? eventIdFloor(rangeFrom)} AND event_id < ${eventIdFloor(rangeTo)}
    AND ${isLostSince} AND ${isAmongSql(selection)}
  )`;
}

/** Of a row of either kind. */
export function isSelectedSql(selection: Selection): Prisma.Sql {
  return sql`(
    CASE WHEN delivery_id IS NULL THEN ${eventIsSelectedSql(selection)}
    ELSE ${deliveryIsSelectedSql(selection)} END
  )`;
}

/**
 * Of a row of either kind: the endpoint takes its type and channels today. A summary has neither.
 * Its filter is judged apart, by `stillPassesSql`.
 */
export function isTakenSql({ eventTypes, channels }: Row.Endpoint): Prisma.Sql {
  if (eventTypes.length === 0 && channels.length === 0) return sql`true`;
  const prefixes = eventTypes.flatMap((choice) => prefixOf(choice) ?? []);
  return sql`(event_id IS NULL OR (
    SELECT (${eventTypes.length === 0} OR type = ANY(${eventTypes}::text[]) OR type ^@ ANY(${prefixes}::text[]))
      AND (${channels.length === 0} OR channels && ${channels}::text[])
    FROM events WHERE id = event_id LIMIT 1
  ))`;
}

/**
 * What was lost with a delivery. A summary is a row without an event, unless the endpoint takes no
 * summaries any more: then the events that it counted are the rows. `is_metered` marks an event
 * that has not yet counted against the plan's limit.
 */
export function lostWithDeliveriesSql(
  endpoint: Row.Endpoint,
  selections: readonly Selection[],
): Prisma.Sql {
  const staysSummary = endpoint.mode === 'summary' ? sql`lost.kind = 'summary'` : sql`false`;
  return sql`
    SELECT * FROM (
      SELECT held.event_id, lost.id AS delivery_id, lost.created_at, lost.ended_at,
        NULL::timestamptz AS since, lost.kind = 'summary' AND held.event_id IS NOT NULL AS is_metered
      FROM ended_deliveries lost
      CROSS JOIN LATERAL (
        SELECT event_id FROM (${heldEventsSql}) each_event
        WHERE NOT (${staysSummary})
          AND NOT ${hasArrivedElsewhereSql(sql`each_event.event_id`, sql`lost.endpoint_id`)}
        UNION ALL
        SELECT NULL WHERE ${staysSummary}
      ) held
      WHERE lost.endpoint_id = ${endpoint.id}::uuid AND lost.status <> 'delivered'
        AND lost.kind <> 'test' AND NOT lost.is_repeat AND NOT lost.is_replaced
    ) loss
    WHERE ${anyOfSql(selections.map(deliveryIsSelectedSql))}`;
}

/** The events that never had a delivery, in the same columns. */
export function neverSentSql(endpoint: Row.Endpoint, selections: readonly Selection[]): Prisma.Sql {
  return sql`
    SELECT event_id, NULL::uuid AS delivery_id, NULL::timestamptz AS created_at,
      NULL::timestamptz AS ended_at, since, true AS is_metered
    FROM stored_outcomes
    WHERE endpoint_id = ${endpoint.id}::uuid AND decision IN ('over_quota', 'backlog_full', 'paused')
      AND NOT ${isWithdrawnSql(sql`stored_outcomes.event_id`)}
      AND ${anyOfSql(selections.map(eventIsSelectedSql))}`;
}
