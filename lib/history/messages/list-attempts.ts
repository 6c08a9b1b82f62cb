// The attempts at single events, by time. No index has that order, as every delivery would pay for
// it. So a list of one endpoint's attempts reads the deliveries that are kept of that endpoint.
import { reachOrganization, type Actor } from '@/lib/access';
import { productById, type Product } from '@/lib/catalog';
import type { Context } from '@/lib/context';
import { Prisma, type Row } from '@/lib/platform/database/database';
import { groupBy } from '@/lib/values/group-by';
import type { Stretch } from '@/lib/values/page';
import type { AttemptRef } from '@/lib/values/svix-ids';
import type { OrganizationRef } from '@/lib/values/vocabulary';
import { andIf, visibleEndpointIds } from '../visible-rows';
import type { MessageFilter } from './list-messages';

const { raw, sql } = Prisma;

export interface AttemptFilter extends Omit<MessageFilter, 'triedAt'> {
  endpointId?: string;
  eventId?: string;
  attempt?: AttemptRef;
  succeeded?: boolean;
  /** Such as 400 for 400 to 499, or 0 for attempts without an answer. */
  statusClass?: number;
}

interface AttemptRow extends Omit<Row.Attempt, 'organizationId' | 'extra'> {
  endpointId: string;
  eventId: string;
  origin: string;
  isReplay: boolean;
}

export interface MessageAttempt extends AttemptRow {
  /** Someone asked for it, with Resend, Recover, Replay or Retry now. */
  wasAsked: boolean;
}

type PastAttempt = Pick<Row.Attempt, 'number' | 'extra' | 'cause'>;

/** An attempt that follows a success, or the last retry, can only have been asked for. */
function askedNumbers({ retryDelaysSeconds }: Product, attempts: PastAttempt[]): number[] {
  const asked: number[] = [];
  let failures = 0;
  let hasEnded = false;
  for (const { number, extra, cause } of attempts) {
    if (extra || hasEnded) asked.push(number);
    if (hasEnded) failures = 0;
    if (!extra) failures += 1;
    hasEnded = cause === null || failures > retryDelaysSeconds.length;
  }
  return asked;
}

/** A FROM clause with its conditions. */
function attemptsSql(
  actor: Actor,
  organization: Row.Organization,
  filter: AttemptFilter,
): Prisma.Sql {
  const { endpointId, eventId, attempt, types, channel, succeeded, statusClass, after, before } =
    filter;
  const endpoints = visibleEndpointIds(actor, {
    product: organization.productId,
    organization: organization.externalId,
  });
  return sql`
    FROM deliveries delivery, LATERAL (SELECT * FROM attempts WHERE delivery_id = delivery.id OFFSET 0) attempt
    WHERE event_id IS NOT NULL AND endpoint_id = ANY(ARRAY(${endpoints}))
      ${andIf(endpointId, sql`endpoint_id = ${endpointId}::uuid`)}
      ${andIf(eventId, sql`event_id = ${eventId}`)}
      ${andIf(attempt, sql`delivery.id = ${attempt?.deliveryId}::uuid AND number = ${attempt?.number}`)}
      ${andIf(types, sql`type = ANY(${types}::text[])`)}
      ${andIf(channel, sql`(SELECT ${channel} = ANY(channels) FROM events WHERE id = event_id LIMIT 1)`)}
      ${andIf(succeeded, sql`(cause IS NULL) = ${succeeded}`)}
      ${andIf(statusClass, sql`coalesce(attempt.status, 0) / 100 * 100 = ${statusClass}`)}
      ${andIf(after, sql`started_at > ${after} AND coalesce(ended_at >= ${after}, true)`)}
      ${andIf(before, sql`started_at < ${before}`)}`;
}

export async function listAttempts(
  ctx: Context,
  actor: Actor,
  ref: OrganizationRef,
  filter: AttemptFilter,
  { beyond, ascending, count }: Stretch<AttemptRef>,
): Promise<MessageAttempt[]> {
  const organization = await reachOrganization(ctx, actor, ref, 'read');
  const order = raw(ascending ? 'ASC' : 'DESC');
  const isBeyond = sql`(started_at, delivery_id, number) ${raw(ascending ? '>' : '<')} (
    SELECT started_at, delivery_id, number FROM attempts
    WHERE delivery_id = ${beyond?.deliveryId}::uuid AND number = ${beyond?.number} LIMIT 1
  )`;
  const rows = await ctx.db.$queryRaw<AttemptRow[]>`
    SELECT delivery_id AS "deliveryId", number, started_at AS "startedAt", duration_ms AS "durationMs",
      attempt.status, cause, error, response, endpoint_id AS "endpointId", event_id AS "eventId",
      (SELECT url_origin FROM endpoints WHERE id = endpoint_id) AS origin,
      delivery.id IN (SELECT delivery_id FROM replayed_events WHERE event_id = delivery.event_id) AS "isReplay"
    ${attemptsSql(actor, organization, filter)} ${andIf(beyond, isBeyond)}
    ORDER BY started_at ${order}, delivery_id ${order}, number ${order} LIMIT ${count}`;

  const past = await ctx.db.attempt.findMany({
    where: {
      deliveryId: { in: rows.filter(({ number }) => number > 1).map((row) => row.deliveryId) },
    },
    select: { deliveryId: true, number: true, extra: true, cause: true },
    orderBy: { number: 'asc' },
  });
  const pastByDelivery = groupBy(past, (attempt) => attempt.deliveryId);
  const product = productById(ctx.products, organization.productId);
  return rows.map((row) => {
    const asked = askedNumbers(product, pastByDelivery.get(row.deliveryId) ?? []);
    return { ...row, wasAsked: row.number === 1 ? row.isReplay : asked.includes(row.number) };
  });
}

export interface AttemptCounts {
  succeeded: number;
  failed: number;
}

export async function countAttempts(
  ctx: Context,
  actor: Actor,
  ref: OrganizationRef,
  filter: AttemptFilter,
): Promise<AttemptCounts> {
  const organization = await reachOrganization(ctx, actor, ref, 'read');
  const [counts] = await ctx.db.$queryRaw<[AttemptCounts]>`
    SELECT count(*) FILTER (WHERE cause IS NULL)::int AS succeeded, count(cause)::int AS failed
    ${attemptsSql(actor, organization, filter)}`;
  return counts;
}
