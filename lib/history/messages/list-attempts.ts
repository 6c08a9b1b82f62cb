// The attempts at single events, by time, as Svix's API lists and counts them.
import { reachOrganization, type Actor } from '@/lib/access';
import { productById, type Product } from '@/lib/catalog';
import type { Context } from '@/lib/context';
import { Prisma, type Queryable, type Row } from '@/lib/platform/database/database';
import { groupBy } from '@/lib/values/group-by';
import type { Stretch } from '@/lib/values/page';
import type { AttemptRef } from '@/lib/values/svix-ids';
import { addMs, latest } from '@/lib/values/time';
import type { OrganizationRef } from '@/lib/values/vocabulary';
import { andIf, visibleEndpointIds } from '../visible-rows';
import {
  attemptsByTimeSql,
  attemptsOfDeliveriesSql,
  firstRowsSql,
  narrowToPage,
  type AttemptSearch,
} from './attempt-rows';
import type { MessageFilter } from './list-messages';

const { raw, sql } = Prisma;

const SUCCESS_CLASS = 200;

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

function toSearch(
  actor: Actor,
  organization: Row.Organization,
  filter: AttemptFilter,
): AttemptSearch {
  const { endpointId, attempt, types, channel, succeeded, statusClass, after, before } = filter;
  return {
    organizationId: organization.id,
    endpoints: visibleEndpointIds(actor, {
      product: organization.productId,
      organization: organization.externalId,
      endpoint: endpointId,
    }),
    conditions: sql`
      ${andIf(attempt, sql`number = ${attempt?.number}`)}
      ${andIf(types, sql`type = ANY(${types}::text[])`)}
      ${andIf(channel, sql`(SELECT ${channel} = ANY(channels) FROM events WHERE id = event_id LIMIT 1)`)}
      ${andIf(succeeded, sql`(cause IS NULL) = ${succeeded}`)}
      ${andIf(statusClass, sql`coalesce(status, 0) / 100 * 100 = ${statusClass}`)}`,
    from: after && addMs(after, 1),
    to: before && addMs(before, -1),
    isForFailures: succeeded === false || (statusClass ?? 0) > SUCCESS_CLASS,
  };
}

/** Null if the filter names no event or delivery. */
function namedAttemptsSql(
  search: AttemptSearch,
  { eventId, attempt }: AttemptFilter,
): Prisma.Sql | null {
  if (eventId === undefined && attempt === undefined) return null;
  const isNamed = sql`true
    ${andIf(eventId, sql`event_id = ${eventId}`)}
    ${andIf(attempt, sql`id = ${attempt?.deliveryId}::uuid`)}`;
  return attemptsOfDeliveriesSql(search, isNamed);
}

/** Null if that attempt is no longer kept. */
async function startBeyond(
  db: Queryable,
  search: AttemptSearch,
  { deliveryId, number }: AttemptRef,
  ascending: boolean,
): Promise<AttemptSearch | null> {
  const last = await db.attempt.findFirst({
    where: { deliveryId, number, organizationId: search.organizationId },
    select: { startedAt: true },
  });
  if (last === null) return null;

  const { startedAt } = last;
  const { from = null, to = startedAt } = search;
  const conditions = sql`${search.conditions}
    AND (started_at, delivery_id, number) ${raw(ascending ? '>' : '<')}
      (${startedAt}::timestamptz, ${deliveryId}::uuid, ${number}::int)`;
  return ascending
    ? { ...search, conditions, from: latest(startedAt, from) }
    : { ...search, conditions, to: to < startedAt ? to : startedAt };
}

export async function listAttempts(
  ctx: Context,
  actor: Actor,
  ref: OrganizationRef,
  filter: AttemptFilter,
  { beyond, ...page }: Stretch<AttemptRef>,
): Promise<MessageAttempt[]> {
  const organization = await reachOrganization(ctx, actor, ref, 'read');
  const all = toSearch(actor, organization, filter);
  const search = beyond === null ? all : await startBeyond(ctx.db, all, beyond, page.ascending);
  if (search === null) return [];

  const found =
    namedAttemptsSql(search, filter) ??
    attemptsByTimeSql(await narrowToPage(ctx.db, search, page), page);
  const rows = await ctx.db.$queryRaw<AttemptRow[]>`
    SELECT delivery_id AS "deliveryId", number, started_at AS "startedAt", duration_ms AS "durationMs",
      status, cause, error, response, endpoint_id AS "endpointId", event_id AS "eventId",
      (SELECT url_origin FROM endpoints WHERE id = endpoint_id) AS origin,
      delivery_id IN (SELECT delivery_id FROM replayed_events WHERE event_id = found.event_id) AS "isReplay"
    FROM (${found}) found ${firstRowsSql(page)}`;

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
  const search = toSearch(actor, organization, filter);
  const [counts] = await ctx.db.$queryRaw<[AttemptCounts]>`
    SELECT count(*) FILTER (WHERE cause IS NULL)::int AS succeeded, count(cause)::int AS failed
    FROM (${namedAttemptsSql(search, filter) ?? attemptsByTimeSql(search)}) found`;
  return counts;
}
