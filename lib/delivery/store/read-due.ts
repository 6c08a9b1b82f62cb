// How a worker reads the queue. Nothing is marked as taken: only a shard's holder sends, and if it
// dies its deliveries are simply still due.
import { MAX_BATCH_EVENTS, type SendableEndpoint } from '@/lib/destinations';
import { Prisma, type RawSql, type Row } from '@/lib/platform/database/database';
import { jsonRows } from '@/lib/platform/database/json-rows';
import { timeOfEventId } from '@/lib/values/ids';
import type { StoredContents } from '../draft';
import type { Line, Place } from '../lines';
import { takesTurnsSql, servedLineSql } from './hold';
import type { News } from './news';
import { shardOfSql } from './shards';
import { holdsWithdrawnSql, withdrawalCountSql } from './withdrawals';

/** An endpoint's settings and health. Times are text, as they come inside JSON. */
export interface LaneSettings
  extends
    Omit<SendableEndpoint, 'secrets'>,
    Pick<Row.Endpoint, 'environment' | 'urlOrigin' | 'rateLimitPerMinute'>,
    Pick<Row.Lane, 'epoch' | 'revision' | 'lastStatus' | 'needsSorting' | 'alerted'> {
  /** Of its organization. */
  externalId: string;
  /** Paused or deleted. */
  isStopped: boolean;
  /** Its reader fetches its deliveries, so a worker sends none. */
  isPolled: boolean;
  takesTurns: boolean;
  notBefore: string | null;
  failingSince: string | null;
  secrets: { secretEncrypted: string; prefixWhenGiven: string | null; expiresAt: string | null }[];
}

export interface DueRequest {
  endpointId: string;
  shard: number;
  /** Of the settings that the worker has. */
  revision: number | null;
  line: Line;
  /** Starting here avoids the dead rows before it, which a long snapshot keeps from vacuum. */
  from: Place | null;
  limit: number;
  maxBytes: number;
}

export interface DueDelivery extends Place, StoredContents {
  attemptCount: number;
  failures: number;
  scheduledAt: Date | null;
  isRepeat: boolean;
  /** Set at an ordered endpoint. */
  orderGroup: string | null;
  bytes: number;
  /** Whether it is within the request's limits. Only then does it come with its contents. */
  fits: boolean;
  /** It holds an event that is withdrawn, and must not be sent as it is. */
  holdsWithdrawn: boolean;
  /** Of the event that a body is rebuilt from. */
  eventAt: Date | null;
  eventData: string | null;
}

export interface DueAnswer {
  fence: number;
  /** How many withdrawals there had been when this was read. */
  withdrawals: number;
  /** Null if they are as the worker has them. */
  settings: LaneSettings | null;
  /** In the line's order. It has one more than was asked for if the line goes on. */
  deliveries: DueDelivery[];
}

/** A request that finds nothing still has one row, in which the delivery's columns are null. */
type DueRow = Omit<DueAnswer, 'deliveries'> & { index: number } & (DueDelivery | { id: null });

const settingsSql = Prisma.sql`(
  SELECT json_build_object(
    'productId', product_id, 'environment', environment, 'format', format, 'urlOrigin', url_origin,
    'urlEncrypted', url_encrypted, 'headersEncrypted', headers_encrypted,
    'certificateEncrypted', certificate_encrypted, 'oauth2Encrypted', oauth2_encrypted,
    'rateLimitPerMinute', rate_limit_per_minute,
    'isPolled', mode = 'poll',
    'isStopped', paused_at IS NOT NULL OR deleted_at IS NOT NULL,
    'externalId', organizations.external_id, 'alerted', lane.alerted,
    'takesTurns', ${takesTurnsSql}, 'needsSorting', lane.needs_sorting,
    'epoch', lane.epoch, 'revision', lane.revision, 'lastStatus', lane.last_status,
    'notBefore', lane.not_before, 'failingSince', lane.failing_since,
    'secrets', ARRAY(
      SELECT json_build_object('secretEncrypted', secret_encrypted,
        'prefixWhenGiven', prefix_when_given, 'expiresAt', expires_at)
      FROM endpoint_secrets WHERE endpoint_id = endpoint.id ORDER BY id DESC
    ))
  FROM endpoints endpoint JOIN organizations ON organizations.id = organization_id
  WHERE endpoint.id = lane.endpoint_id
)`;

/** Answers any number of requests in one statement. An endpoint that is gone has no answer. */
export async function readDue(
  db: RawSql,
  requests: readonly DueRequest[],
): Promise<(DueAnswer | undefined)[]> {
  const asked = jsonRows(
    requests.map(({ endpointId, shard, revision, line, from, limit, maxBytes }, index) => ({
      index,
      endpointId,
      shard,
      revision,
      line,
      dueAt: from?.dueAt,
      id: from?.id,
      limit,
      maxBytes,
    })),
    {
      index: 'int',
      endpointId: 'uuid',
      shard: 'int',
      revision: 'int',
      line: 'delivery_line',
      dueAt: 'timestamptz',
      id: 'uuid',
      limit: 'int',
      maxBytes: 'int',
    },
  );

  const rows = await db.$queryRaw<DueRow[]>`
    SELECT asked.index, state.fence, ${withdrawalCountSql} AS withdrawals,
      CASE WHEN coalesce(due.position, 1) = 1 THEN state.settings END AS settings,
      due.id, due.due_at AS "dueAt", due.kind, due.format, due.type, due.event_id AS "eventId",
      due.batch_event_ids AS "batchEventIds", due.details, due.attempt_count AS "attemptCount",
      due.failures, due.scheduled_at AS "scheduledAt", due.is_repeat AS "isRepeat", due.bytes, due.fits,
      due.order_group::text AS "orderGroup",
      due.id IS NOT NULL AND ${holdsWithdrawnSql('due')} AS "holdsWithdrawn",
      CASE WHEN due.fits THEN due.body END AS body, event.at AS "eventAt", event.data AS "eventData"
    FROM ${asked} asked
    CROSS JOIN LATERAL (
      SELECT (SELECT fence FROM shards WHERE number = asked.shard) AS fence,
        CASE WHEN lane.revision IS DISTINCT FROM asked.revision THEN ${settingsSql} END AS settings
      FROM lanes lane WHERE endpoint_id = asked."endpointId" LIMIT 1
    ) state
    LEFT JOIN LATERAL (
      SELECT *, row_number() OVER line AS position,
        row_number() OVER line <= asked."limit" AND sum(bytes) OVER line <= asked."maxBytes" AS fits
      FROM pending_deliveries
      WHERE endpoint_id = asked."endpointId" AND line = asked.line
        AND (due_at, id) >= (asked."dueAt", asked.id)
      WINDOW line AS (ORDER BY due_at, id ROWS UNBOUNDED PRECEDING)
      ORDER BY due_at, id LIMIT asked."limit" + 1
    ) due ON true
    LEFT JOIN LATERAL (
      SELECT at, data FROM events WHERE id = due.event_id AND due.fits AND due.body IS NULL LIMIT 1
    ) event ON true`;

  const answers: (DueAnswer | undefined)[] = [];
  for (const row of rows) {
    const answer = (answers[row.index] ??= {
      fence: row.fence,
      withdrawals: row.withdrawals,
      settings: row.settings,
      deliveries: [],
    });
    if (row.id !== null) answer.deliveries.push(row);
  }
  return answers;
}

/**
 * Defines `heads`: the first delivery of every line that has any, held lines too. It hops through the index, so the
 * cost grows with neither the depth of a backlog nor the number of idle endpoints.
 */
export const headsSql = Prisma.sql`
  heads AS (
    (SELECT endpoint_id, organization_id, line, due_at FROM pending_deliveries
     ORDER BY endpoint_id, line, due_at LIMIT 1)
    UNION ALL
    SELECT next.* FROM heads, LATERAL (
      SELECT endpoint_id, organization_id, line, due_at FROM pending_deliveries
      WHERE (endpoint_id, line, due_at) > (heads.endpoint_id, heads.line, 'infinity')
      ORDER BY endpoint_id, line, due_at LIMIT 1
    ) next
  )`;

interface WorkRow extends Omit<News, 'from'> {
  from: Date | null;
  eventId: string | null;
}

/** All the work in some shards, as the news that a worker would have heard of it. */
export async function findWork(db: RawSql, shardNumbers: readonly number[]): Promise<News[]> {
  const rows = await db.$queryRaw<WorkRow[]>`
    WITH RECURSIVE ${headsSql},
    first_waiting AS (
      (SELECT endpoint_id, organization_id, event_id FROM waiting_events
       ORDER BY endpoint_id, event_id LIMIT 1)
      UNION ALL
      SELECT next.* FROM first_waiting, LATERAL (
        SELECT endpoint_id, organization_id, event_id FROM waiting_events
        WHERE endpoint_id > first_waiting.endpoint_id ORDER BY endpoint_id, event_id LIMIT 1
      ) next
    )
    SELECT endpoint_id AS "endpointId", organization_id AS "organizationId",
      about, due_at AS "from", event_id AS "eventId", count
    FROM (
      SELECT endpoint_id, organization_id, (${servedLineSql})::text AS about, due_at, NULL AS event_id, 1 AS count
      FROM heads
      UNION ALL
      SELECT endpoint_id, organization_id, 'waiting', NULL, event_id, (
        SELECT count(*)::int FROM (
          SELECT FROM waiting_events WHERE endpoint_id = first_waiting.endpoint_id
            AND event_id >= first_waiting.event_id
          ORDER BY event_id LIMIT ${MAX_BATCH_EVENTS}
        ) counted
      )
      FROM first_waiting
    ) work
    WHERE ${shardOfSql(Prisma.sql`organization_id`)} = ANY(${shardNumbers}::int[])`;
  return rows.map(({ from, eventId, ...news }) => ({
    ...news,
    from: from ?? timeOfEventId(eventId ?? ''),
  }));
}
