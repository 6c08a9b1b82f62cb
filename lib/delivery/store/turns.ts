// Whose turn it is at an ordered endpoint. Of each group, at most one delivery is out of the held
// lines, and the next follows only when that row has left the queue, in whatever way.
import { Prisma, type RawSql } from '@/lib/platform/database/database';
import { jsonRows } from '@/lib/platform/database/json-rows';
import type { Line } from '../lines';
import {
  hasSharedSql,
  hasWaitingSql,
  isRecoveringSql,
  takesTurnsSql,
  servedLineSql,
  sharedGroupSql,
} from './hold';
import { lockHeldShardsSql, type HeldLane } from './locks';
import { shardOfSql } from './shards';

const { sql } = Prisma;

const GROUPS_PER_SWEEP_STEP = 500;

/** Groups are 64-bit numbers, as text. */
export const LOWEST_GROUP = String(-(2n ** 63n));

/** The groups of a lane in which it may be another's turn. To name too many does no harm. */
export interface TurnRequest {
  lane: HeldLane;
  groups: string[];
  /** The groups of what was queued at exactly these times. */
  times: Date[];
  /** Some of all groups, from this one on. */
  sweepFrom: string | null;
}

export interface TurnAnswer {
  id: string;
  /** The lines that have grown. */
  lines: Line[];
  /** Where the sweep has to go on. */
  sweepFrom: string | null;
  /** A delivery whose turn it was could not be locked. */
  hasMissed: boolean;
}

/** The one that has the turn, or else the next: the held lines sort last, and live traffic first. */
function firstOfGroupSql(endpointId: Prisma.Sql, group: Prisma.Sql): Prisma.Sql {
  return sql`(
    SELECT id, line, event_id, ctid AS address FROM pending_deliveries
    WHERE endpoint_id = ${endpointId} AND order_group = ${group}
    ORDER BY line, order_number, id LIMIT 1
  )`;
}

/**
 * Defines `asked`, with what holds a whole endpoint back. What an earlier mode has left for batches
 * may hold any key, so it goes before all keys.
 */
function askedSql(requests: readonly TurnRequest[]): Prisma.Sql {
  const rows = jsonRows(
    requests.map(({ lane, ...wanted }) => ({ id: lane.id, owner: lane.organizationId, ...wanted })),
    { id: 'uuid', owner: 'int', groups: 'bigint[]', times: 'timestamptz[]', sweepFrom: 'bigint' },
  );
  return sql`
    asked AS MATERIALIZED (
      SELECT request.*, endpoint.is_sorted,
        ${isRecoveringSql(sql`request.id`)} AS is_recovering,
        endpoint.mode = 'event' AND (${hasSharedSql(sql`request.id`)}
          OR ${hasWaitingSql(sql`request.id`)}) AS has_leftovers
      FROM ${rows} request
      CROSS JOIN LATERAL (
        SELECT mode, ${takesTurnsSql}
          AND NOT (SELECT needs_sorting FROM lanes WHERE endpoint_id = request.id) AS is_sorted
        FROM endpoints WHERE id = request.id LIMIT 1
      ) endpoint
      WHERE ${shardOfSql(sql`owner`)} IN (SELECT number FROM shard)
    )`;
}

/** Defines `swept`. It hops through the index, so it never sees what is held behind the first. */
const sweptSql = sql`
  swept AS (
    SELECT asked.id, first.order_group, 1 AS step FROM asked, LATERAL (
      SELECT order_group FROM pending_deliveries
      WHERE endpoint_id = asked.id AND order_group >= "sweepFrom" ORDER BY order_group LIMIT 1
    ) first
    UNION ALL
    SELECT swept.id, next.order_group, step + 1 FROM swept, LATERAL (
      SELECT order_group FROM pending_deliveries
      WHERE endpoint_id = swept.id AND order_group > swept.order_group ORDER BY order_group LIMIT 1
    ) next
    WHERE step < ${GROUPS_PER_SWEEP_STEP}
  )`;

/**
 * Releasing: in each of those groups in which no delivery has the turn, the first gets it, and is
 * due from now. Only a shard's holder does this, one statement at a time, so no group gets two. A
 * lane that is gone or has passed to another worker has no answer.
 */
export function releaseTurns(
  db: RawSql,
  requests: readonly TurnRequest[],
  now: Date,
): Promise<TurnAnswer[]> {
  return db.$queryRaw<TurnAnswer[]>`
    WITH RECURSIVE ${lockHeldShardsSql(requests.map(({ lane }) => lane))},
    ${askedSql(requests)},
    ${sweptSql},
    next AS MATERIALIZED (
      SELECT asked.id AS endpoint_id, first.address FROM asked
      CROSS JOIN LATERAL (
        SELECT unnest(groups) AS order_group
        UNION
        SELECT order_group FROM pending_deliveries
        WHERE cardinality(times) > 0 AND endpoint_id = asked.id
          AND line IN ('held', 'held_recovered') AND due_at = ANY(times)
        UNION
        SELECT order_group FROM swept WHERE swept.id = asked.id
      ) named
      CROSS JOIN LATERAL ${firstOfGroupSql(sql`asked.id`, sql`named.order_group`)} first
      WHERE is_sorted AND (named.order_group = ${sharedGroupSql} OR NOT has_leftovers)
        AND (first.line = 'held' OR (first.line = 'held_recovered' AND NOT is_recovering))
    ),
    released AS (
      UPDATE pending_deliveries SET line = ${servedLineSql}, due_at = ${now}
      WHERE ctid = ANY(ARRAY(
        SELECT ctid FROM pending_deliveries WHERE ctid = ANY(ARRAY(SELECT address FROM next))
        FOR NO KEY UPDATE SKIP LOCKED
      ))
      RETURNING endpoint_id, line
    )
    SELECT id, ARRAY(SELECT DISTINCT line::text FROM released WHERE endpoint_id = asked.id) AS lines,
      (SELECT order_group::text FROM swept
       WHERE swept.id = asked.id AND step = ${GROUPS_PER_SWEEP_STEP}) AS "sweepFrom",
      (SELECT count(*) FROM released WHERE endpoint_id = asked.id)
        < (SELECT count(*) FROM next WHERE endpoint_id = asked.id) AS "hasMissed"
    FROM asked`;
}

/** The delivery that another, or a waiting event, is held behind. */
export interface Blocker {
  deliveryId: string;
  /** Null for a batch or a summary. */
  eventId: string | null;
}

type BlockerRow = { id: string; deliveryId: string | null; eventId: string | null };

function toBlockers(rows: readonly BlockerRow[]): Map<string, Blocker | null> {
  return new Map(
    rows.map(({ id, deliveryId, eventId }) => [
      id,
      deliveryId === null ? null : { deliveryId, eventId },
    ]),
  );
}

/** Has an entry for each of the deliveries that is held. That is null for one that is next. */
export async function readBlockers(
  db: RawSql,
  deliveryIds: readonly string[],
): Promise<Map<string, Blocker | null>> {
  if (deliveryIds.length === 0) return new Map();
  const rows = await db.$queryRaw<BlockerRow[]>`
    SELECT own.id, blocker.id AS "deliveryId", blocker.event_id AS "eventId"
    FROM pending_deliveries own
    LEFT JOIN LATERAL (
      SELECT first.* FROM unnest(ARRAY[own.order_group, ${sharedGroupSql}]) WITH ORDINALITY named (each, rank)
      CROSS JOIN LATERAL ${firstOfGroupSql(sql`own.endpoint_id`, sql`named.each`)} first
      WHERE first.id <> own.id ORDER BY rank LIMIT 1
    ) blocker ON true
    WHERE own.id = ANY(${deliveryIds}::uuid[]) AND own.line >= 'held'
      AND (SELECT ${takesTurnsSql} FROM endpoints WHERE id = own.endpoint_id)`;
  return toBlockers(rows);
}

/** By endpoint: the delivery that its waiting events are held behind. */
export async function readBatchBlockers(
  db: RawSql,
  endpointIds: readonly string[],
): Promise<Map<string, Blocker | null>> {
  if (endpointIds.length === 0) return new Map();
  const rows = await db.$queryRaw<BlockerRow[]>`
    SELECT endpoint.id, first.id AS "deliveryId", first.event_id AS "eventId"
    FROM unnest(${endpointIds}::uuid[]) endpoint (id)
    CROSS JOIN LATERAL ${firstOfGroupSql(sql`endpoint.id`, sharedGroupSql)} first
    WHERE first.line <> 'held_recovered'`;
  return toBlockers(rows);
}

/**
 * Whether the endpoint's failure began with this delivery, while it held others up. Those might have
 * arrived, so that the endpoint would not be failing at all.
 */
export async function hasFailedAlone(
  tx: RawSql,
  endpointId: string,
  delivery: { id: string; orderGroup: string | null },
  failingSince: Date | null,
): Promise<boolean> {
  if (delivery.orderGroup === null) return false;
  const rows = await tx.$queryRaw<{ id: string }[]>`
    SELECT id FROM ${firstOfGroupSql(sql`${endpointId}::uuid`, sql`${delivery.orderGroup}::bigint`)} next
    WHERE EXISTS (
      SELECT FROM stored_attempts
      WHERE delivery_id = ${delivery.id}::uuid AND started_at <= ${failingSince}::timestamptz
    )`;
  return rows.length > 0;
}
