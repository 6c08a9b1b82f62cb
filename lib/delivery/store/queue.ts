// The transitions by which an event gets its outcomes, and a delivery comes to be pending.
import type { Context } from '@/lib/context';
import { Prisma, type RawSql } from '@/lib/platform/database/database';
import { jsonRows } from '@/lib/platform/database/json-rows';
import type { DeliveryDraft } from '../draft';
import type { Line } from '../lines';
import type { Decision } from '../outcome';
import { eventIdsSql } from './carried-events';
import { joinTurnSql, numberOfEventSql, turnValuesSql } from './hold';
import { announceSql, newsOf, type News } from './news';

/** What was decided for an event at one endpoint, with the facts of that moment. */
export interface OutcomeDraft {
  eventId: string;
  endpointId: string;
  organizationId: number;
  decision: Decision;
  since?: Date;
  plan?: string;
  cap?: number;
  filterRevision?: number;
  unmetCondition?: number;
}

/** `mayBeHeld` is false only where the endpoints are known not to be ordered, which spares a look. */
function insertPendingSql(
  drafts: readonly DeliveryDraft[],
  line: Line,
  now: Date,
  mayBeHeld = true,
): Prisma.Sql {
  const rows = jsonRows(drafts, {
    id: 'uuid',
    organizationId: 'int',
    endpointId: 'uuid',
    kind: 'delivery_kind',
    format: 'endpoint_format',
    type: 'text',
    eventId: 'text',
    batchEventIds: 'text[]',
    windowFrom: 'timestamptz',
    windowTo: 'timestamptz',
    body: 'text',
    details: 'json',
    bytes: 'int',
    isRepeat: 'boolean',
  });
  const place = mayBeHeld ? turnValuesSql(line) : Prisma.sql`${line}::delivery_line, NULL, NULL`;
  return Prisma.sql`
    INSERT INTO pending_deliveries (
      id, organization_id, endpoint_id, kind, format, type, event_id, batch_event_ids,
      window_from, window_to, body, details, bytes, is_repeat, due_at, created_at,
      line, order_group, order_number)
    SELECT id, "organizationId", endpoint_id, kind, format, type, event_id, batch_event_ids,
      window_from, "windowTo", body, details, bytes, "isRepeat" IS TRUE,
      ${now}::timestamptz, ${now}::timestamptz, ${place}
    FROM (
      SELECT *, "endpointId" AS endpoint_id, "eventId" AS event_id,
        "batchEventIds" AS batch_event_ids, "windowFrom" AS window_from
      FROM ${rows} given
    ) draft
    ${mayBeHeld ? joinTurnSql('draft') : Prisma.empty}`;
}

/**
 * Accepting: new events get their outcomes, and the deliveries that go with them. It is the end of
 * a statement, after the caller's own `WITH` parts and a comma. An event's own delivery says all
 * that there is to say, so `queued` is not stored. For ordered endpoints, the events must have been
 * inserted by an earlier statement, which has given them their numbers.
 */
export function acceptSql(
  ctx: Context,
  outcomes: readonly OutcomeDraft[],
  deliveries: readonly DeliveryDraft[],
  now: Date,
  { isOrdered }: { isOrdered: boolean },
): Prisma.Sql {
  const waiting = outcomes.filter(({ decision }) => decision === 'waiting');
  const unsent = outcomes.filter(({ decision }) => decision !== 'waiting' && decision !== 'queued');
  const parts = [
    Prisma.sql`new_deliveries AS (${insertPendingSql(deliveries, 'new', now, isOrdered)})`,
  ];
  const key = { eventId: 'text', endpointId: 'uuid', organizationId: 'int' };

  // A part costs time even when it has no rows.
  if (waiting.length > 0) {
    const number = isOrdered ? numberOfEventSql(Prisma.sql`"eventId"`) : Prisma.sql`NULL`;
    parts.push(Prisma.sql`new_waiting AS (
      INSERT INTO waiting_events (event_id, endpoint_id, organization_id, order_number)
      SELECT "eventId", "endpointId", "organizationId", ${number} FROM ${jsonRows(waiting, key)} outcome
    )`);
  }
  if (unsent.length > 0) {
    const facts = {
      decision: 'decision',
      since: 'timestamptz',
      plan: 'text',
      cap: 'int',
      filterRevision: 'int',
      unmetCondition: 'smallint',
    };
    parts.push(Prisma.sql`new_outcomes AS (
      INSERT INTO stored_outcomes (
        event_id, endpoint_id, organization_id, decision, since, plan, cap, filter_revision, unmet_condition)
      SELECT "eventId", "endpointId", "organizationId", decision, since, plan, cap,
        "filterRevision", "unmetCondition"
      FROM ${jsonRows(unsent, { ...key, ...facts })} outcome
    )`);
  }

  const news = [...newsOf(deliveries, 'new', now), ...newsOf(waiting, 'waiting', now)];
  return Prisma.sql`${Prisma.join(parts)} ${announceSql(ctx, news)}`;
}

function exceptBesideSql(drafts: readonly DeliveryDraft[]): Prisma.Sql {
  const beside = drafts.flatMap(({ id, besideEventIds = [] }) =>
    besideEventIds.map((eventId) => ({ id, eventId })),
  );
  if (beside.length === 0) return Prisma.empty;
  return Prisma.sql`AND (id, linked_id) NOT IN ${jsonRows(beside, { id: 'uuid', eventId: 'text' })}`;
}

/**
 * Queueing: the drafts become pending, and the outcomes of their events, which were waiting, unsent
 * or in an earlier delivery, point to them from now on. Call it under the lanes' locks, except for
 * summaries, which hold no events.
 */
export async function queueDeliveries(
  ctx: Context,
  tx: RawSql,
  drafts: readonly DeliveryDraft[],
  line: Line,
  now: Date,
): Promise<News[]> {
  if (drafts.length === 0) return [];
  const news = newsOf(drafts, line, now);
  await tx.$executeRaw`
    WITH queued AS (
      ${insertPendingSql(drafts, line, now)}
      RETURNING id, endpoint_id, organization_id, event_id, batch_event_ids
    ),
    link AS (
      SELECT id, endpoint_id, organization_id, linked_id
      FROM queued, unnest(${eventIdsSql('queued')}) linked_id
      WHERE linked_id IS NOT NULL ${exceptBesideSql(drafts)}
    ),
    no_longer_waiting AS (
      DELETE FROM waiting_events waiting USING link
      WHERE waiting.endpoint_id = link.endpoint_id AND waiting.event_id = linked_id
    ),
    linked AS (
      INSERT INTO stored_outcomes AS old (event_id, endpoint_id, organization_id, decision, delivery_id)
      SELECT linked_id, endpoint_id, organization_id, 'queued', id FROM link
      ON CONFLICT (event_id, endpoint_id, organization_id) DO UPDATE
      SET decision = 'queued', delivery_id = excluded.delivery_id, since = NULL, plan = NULL, cap = NULL,
          recovered_from = coalesce(nullif(old.decision, 'queued'), old.recovered_from)
    )
    ${announceSql(ctx, news)}`;
  return news;
}

/** Testing in poll mode: the test is pending until the reader has fetched it. It holds no event. */
export async function queueTestDelivery(
  ctx: Context,
  tx: RawSql,
  test: DeliveryDraft,
): Promise<void> {
  const now = ctx.clock.now();
  await tx.$executeRaw`
    WITH queued AS (${insertPendingSql([test], 'asked', now)})
    ${announceSql(ctx, newsOf([test], 'asked', now))}`;
}

/** Summarizing: events that were not sent count in the window that starts at `since` after all. */
export async function markSummarized(
  tx: RawSql,
  events: readonly Omit<OutcomeDraft, 'decision'>[],
): Promise<void> {
  const columns = { eventId: 'text', endpointId: 'uuid', organizationId: 'int' };
  await tx.$executeRaw`
    INSERT INTO stored_outcomes AS old (event_id, endpoint_id, organization_id, decision, since)
    SELECT "eventId", "endpointId", "organizationId", 'summarized', since
    FROM ${jsonRows(events, { ...columns, since: 'timestamptz' })} event
    ON CONFLICT (event_id, endpoint_id, organization_id) DO UPDATE
    SET decision = 'summarized', delivery_id = NULL, since = excluded.since, plan = NULL, cap = NULL,
        recovered_from = coalesce(nullif(old.decision, 'queued'), old.recovered_from)`;
}

/** Events from `firstEventId` on that were counted in a window after `last` count in that one. */
export async function moveToLastWindow(
  tx: RawSql,
  endpoint: { id: string; organizationId: number },
  last: { from: Date; to: Date },
  firstEventId: string,
): Promise<void> {
  await tx.$executeRaw`
    UPDATE stored_outcomes SET since = ${last.from}
    FROM events
    WHERE events.organization_id = ${endpoint.organizationId} AND events.id >= ${firstEventId}
      AND event_id = events.id AND endpoint_id = ${endpoint.id}::uuid
      AND decision = 'summarized' AND since >= ${last.to}`;
}
