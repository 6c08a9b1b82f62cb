// One organization's events as Svix's API reads them: in both directions, and by the vendor's own id.
import { endpointScope, reachOrganization, scopeOf, type Actor } from '@/lib/access';
import type { Context } from '@/lib/context';
import { isWithdrawnSql } from '@/lib/delivery';
import { Prisma, type Queryable, type Row } from '@/lib/platform/database/database';
import { erasedKeySql, isErasedKey } from '@/lib/publishing';
import { eventIdFloor } from '@/lib/values/ids';
import type { Stretch } from '@/lib/values/page';
import { isStorable } from '@/lib/values/parse-input';
import { notFound } from '@/lib/values/refusal';
import { environments, type DeliveryStatus, type OrganizationRef } from '@/lib/values/vocabulary';
import { queryIds, streamsOf } from '../newest-ids';
import { andIf } from '../visible-rows';

const { raw, sql } = Prisma;

export interface MessageView extends Pick<Row.Event, 'id' | 'type' | 'channels' | 'externalId'> {
  /** Null once it has been erased. */
  data: string | null;
  isWithdrawn?: boolean;
}

export interface MessageFilter {
  types?: string[];
  channel?: string;
  /** Both are left out of the range. */
  after?: Date;
  before?: Date;
  /** Only events that have been tried there, with a delivery that has this status now. */
  triedAt?: { endpointId: string; statuses: readonly DeliveryStatus[] };
}

/** In the order of the ids. */
async function readMessages(db: Queryable, ids: string[]): Promise<MessageView[]> {
  const rows = await db.$queryRaw<Required<MessageView>[]>`
    SELECT id, type, coalesce(channels, '{}') AS channels, external_id AS "externalId",
      ${isWithdrawnSql(sql`events.id`)} AS "isWithdrawn",
      CASE WHEN (SELECT true FROM withdrawals WHERE event_id = events.id AND erases LIMIT 1) IS NULL
        THEN data END AS data
    FROM events WHERE id = ANY(${ids}::text[]) ORDER BY array_position(${ids}::text[], id)`;
  return rows.map((row) => (isErasedKey(row.externalId) ? { ...row, externalId: null } : row));
}

function wasTriedSql({ triedAt }: MessageFilter): Prisma.Sql {
  if (triedAt === undefined) return Prisma.empty;
  return sql`AND (
    SELECT status::text = ANY(${triedAt.statuses}::text[]) FROM deliveries
    WHERE event_id = events.id AND endpoint_id = ${triedAt.endpointId}::uuid AND attempt_count > 0
    ORDER BY id DESC LIMIT 1
  )`;
}

export async function listMessages(
  ctx: Context,
  actor: Actor,
  ref: OrganizationRef,
  filter: MessageFilter,
  { beyond, ascending, count }: Stretch<string>,
): Promise<MessageView[]> {
  const organization = await reachOrganization(ctx, actor, ref, 'read');
  const { environment } = scopeOf(actor);
  const { types, channel, after, before } = filter;
  const order = raw(ascending ? 'ASC' : 'DESC');
  const streams = streamsOf({
    table: 'events',
    owners: sql`SELECT ${organization.id}::int`,
    states: environment === null ? environments : [environment],
    type: undefined,
  });

  const ids = await queryIds(
    ctx.db,
    sql`
      WITH RECURSIVE streams (owner, state, type) AS (${streams})
      SELECT found.id FROM streams stream, LATERAL (
        SELECT id FROM events
        WHERE organization_id = stream.owner AND environment = stream.state
          -- With "type =", the planner could walk the primary key instead.
          AND type >= stream.type AND type <= stream.type
          ${andIf(beyond, sql`id ${raw(ascending ? '>' : '<')} ${beyond}`)}
          ${andIf(after, sql`id >= ${after && eventIdFloor(new Date(after.getTime() + 1))}`)}
          ${andIf(before, sql`id < ${before && eventIdFloor(before)}`)}
          ${andIf(channel, sql`${channel} = ANY(channels)`)}
          ${wasTriedSql(filter)}
        ORDER BY type ${order}, id ${order} LIMIT ${count}
      ) found
      WHERE true ${andIf(types, sql`stream.type = ANY(${types}::text[])`)}
      ORDER BY found.id ${order} LIMIT ${count}`,
  );
  return readMessages(ctx.db, ids);
}

/** By its id, or by the vendor's own. An example that was sent as a test is found too. */
export async function getMessage(
  ctx: Context,
  actor: Actor,
  ref: OrganizationRef,
  id: string,
): Promise<MessageView> {
  const { id: organizationId } = await reachOrganization(ctx, actor, ref, 'read');
  if (!isStorable(id)) throw notFound('message');
  const { environment } = scopeOf(actor);
  const withMatch = (condition: Prisma.Sql): Prisma.Sql => sql`
    SELECT id FROM events WHERE organization_id = ${organizationId} AND ${condition}
      AND environment = ANY(${environment ? [environment] : environments}::text[]::environment[])`;
  const ids = await queryIds(
    ctx.db,
    sql`
      ${withMatch(sql`id = ${id}`)}
      UNION ALL ${withMatch(sql`external_id = ${id}`)}
      UNION ALL ${withMatch(sql`external_id = ${erasedKeySql(sql`${id}::text`)}`)}
      LIMIT 1`,
  );
  const [message] = await readMessages(ctx.db, ids);
  if (message !== undefined) return message;

  const test = await ctx.db.endedDelivery.findFirst({
    where: { organizationId, eventId: id, kind: 'test' },
  });
  const isInScope =
    test !== null &&
    (await ctx.db.endpoint.count({ where: { id: test.endpointId, ...endpointScope(actor) } })) > 0;
  if (!isInScope) throw notFound('message');
  return { id, type: test.type, channels: [], externalId: null, data: test.body };
}

export type TriedDelivery = Pick<
  Row.Delivery,
  'id' | 'endpointId' | 'eventId' | 'status' | 'dueAt' | 'attemptCount'
>;

/** The deliveries that carry these events alone, newest first. */
export async function listMessageDeliveries(
  ctx: Context,
  actor: Actor,
  ref: OrganizationRef,
  eventIds: string[],
): Promise<TriedDelivery[]> {
  const { id: organizationId } = await reachOrganization(ctx, actor, ref, 'read');
  const endpoints = await ctx.db.endpoint.findMany({
    where: { organizationId, ...endpointScope(actor) },
    select: { id: true },
  });
  const deliveries = await ctx.db.delivery.findMany({
    where: { eventId: { in: eventIds } },
    select: {
      id: true,
      endpointId: true,
      eventId: true,
      status: true,
      dueAt: true,
      attemptCount: true,
    },
    orderBy: { id: 'desc' },
  });
  return deliveries.filter(({ endpointId }) => endpoints.some(({ id }) => id === endpointId));
}
