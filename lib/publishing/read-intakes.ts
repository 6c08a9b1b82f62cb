import type { Route } from './admission';
import { groupBy } from '@/lib/values/group-by';
import { productById, type Product } from '@/lib/catalog';
import { isHeldSql, openWindowOf, type Recipient } from '@/lib/delivery';
import type { OrganizationRef } from '@/lib/values/vocabulary';
import { Prisma, type RawSql, type Row } from '@/lib/platform/database/database';
import { jsonRows } from '@/lib/platform/database/json-rows';
import type { Context } from '@/lib/context';
import { learnPlans, roomIn, toQuota, type OrganizationQuota, type Usage } from '@/lib/plans';

export type EndpointRoute = Route & Recipient;

/** All that decides what becomes of an organization's events. */
export interface Intake {
  organizationId: number;
  externalId: string;
  /** As `intakeKey` spells them. It has two if it was named both by its id and by its uid. */
  keys: string[];
  product: Product;
  quota: OrganizationQuota;
  routes: EndpointRoute[];
}

export interface Intakes {
  /** Of the organizations that exist, and that this transaction has locked. */
  byKey: Map<string, Intake>;
  /** The organizations that another transaction holds. */
  heldKeys: Set<string>;
}

/** Whether to pass over an organization that is locked, or to wait a moment for it. */
export type Locking = 'skip' | 'wait';

/** One without a plan could not be locked. */
type OrganizationRow = OrganizationRef & { id: number; plan: string | null; ownId: string | null };

type RouteRow = Recipient &
  Usage &
  Pick<Row.Endpoint, 'environment' | 'mode' | 'eventTypes' | 'pausedAt'> &
  Pick<Row.Endpoint, 'channels' | 'filter' | 'filterRevision'> &
  Pick<Row.Endpoint, 'windowFrom' | 'windowTo' | 'summaryMinutes'> & {
    heldSince: Date | null;
    held: number;
  };

export function intakeKey({ productId, externalId }: OrganizationRef): string {
  return `${productId}/${externalId}`;
}

/**
 * The id of the organization that a row names with "productId" and "externalId", which may also be
 * its uid. As a subquery it always goes by the index, where a join would read a table of some
 * thousands of rows whole.
 */
export const organizationIdSql = Prisma.sql`coalesce(
  (SELECT id FROM organizations WHERE product_id = "productId" AND external_id = "externalId"),
  (SELECT id FROM organizations WHERE product_id = "productId" AND uid = "externalId")
)`;

/** The locks are taken in the order of the ids, so that no two publishes deadlock. */
function lockOrganizations(
  tx: RawSql,
  wanted: Prisma.Sql,
  locking: Locking,
): Promise<OrganizationRow[]> {
  return tx.$queryRaw<OrganizationRow[]>`
    WITH found AS MATERIALIZED (
      SELECT ${organizationIdSql} AS id, "productId", "externalId" FROM ${wanted} wanted
    ),
    locked AS MATERIALIZED (
      SELECT id, plan, external_id AS "ownId" FROM organizations WHERE id = ANY(ARRAY(SELECT id FROM found))
      ORDER BY id
      FOR NO KEY UPDATE ${locking === 'skip' ? Prisma.sql`SKIP LOCKED` : Prisma.empty}
    )
    SELECT id, "productId", "externalId", plan, "ownId" FROM found LEFT JOIN locked USING (id)
    WHERE id IS NOT NULL`;
}

/** OFFSET 0 keeps the planner from turning these look-ups into joins over whole tables. */
function readRoutes(tx: RawSql, wanted: Prisma.Sql, hour: Date): Promise<RouteRow[]> {
  return tx.$queryRaw<RouteRow[]>`
    SELECT endpoint.id, endpoint.organization_id AS "organizationId",
           environment::text, mode::text, format::text, event_types AS "eventTypes",
           channels, filter, filter_revision AS "filterRevision",
           ordered, paused_at AS "pausedAt", window_from AS "windowFrom", window_to AS "windowTo",
           summary_minutes AS "summaryMinutes",
           backlog.since AS "heldSince", coalesce(backlog.held, 0) AS held,
           coalesce(usage.used, 0) AS used, coalesce(usage.dropped, 0) AS dropped,
           usage.exhausted_at AS "exhaustedAt"
    FROM ${wanted} wanted
    CROSS JOIN LATERAL (
      SELECT * FROM endpoints WHERE organization_id = ${organizationIdSql} AND deleted_at IS NULL
      OFFSET 0
    ) endpoint
    LEFT JOIN LATERAL (
      SELECT * FROM quota_usage WHERE organization_id = endpoint.organization_id AND hour = ${hour}
      OFFSET 0
    ) usage ON true
    LEFT JOIN LATERAL (
      SELECT lane.failing_since AS since, CASE WHEN held_since = lane.failing_since THEN held END AS held
      FROM lanes lane JOIN backlogs USING (endpoint_id)
      WHERE endpoint.mode = 'batch' AND endpoint_id = endpoint.id AND ${isHeldSql}
      OFFSET 0
    ) backlog ON true`;
}

function toRoute(product: Product, row: RouteRow): EndpointRoute {
  const { heldSince: since, held } = row;
  const limit = product.backlogLimit;
  const backlog = since === null || limit === null ? null : { since, held, limit };
  return { ...row, window: openWindowOf(row), backlog };
}

/**
 * Locks the organizations and reads their intakes, in one round trip. The reading is a statement of
 * its own, as the one that takes a lock does not see what its last holder did.
 */
export async function lockIntakes(
  ctx: Context,
  tx: RawSql,
  refs: readonly OrganizationRef[],
  { hour, locking }: { hour: Date; locking: Locking },
): Promise<Intakes> {
  const distinct = [...new Map(refs.map((ref) => [intakeKey(ref), ref])).values()];
  const wanted = jsonRows(distinct, { productId: 'text', externalId: 'text' });
  // The locks that it has by then are kept from other publishes, so it does not wait for long.
  const [, organizations, , rows] = await Promise.all([
    locking === 'wait' && tx.$executeRaw`SET LOCAL lock_timeout = '250ms'`,
    lockOrganizations(tx, wanted, locking),
    locking === 'wait' && tx.$executeRaw`SET LOCAL lock_timeout TO DEFAULT`,
    readRoutes(tx, wanted, hour),
  ]);
  await learnPlans(ctx, tx, organizations);
  const rowsByOrganization = groupBy(rows, (row) => row.organizationId);

  const intakes: Intakes = { byKey: new Map(), heldKeys: new Set() };
  const byId = new Map<number, Intake>();
  for (const organization of organizations) {
    const { id, productId, ownId: externalId, plan } = organization;
    const key = intakeKey(organization);
    if (plan === null || externalId === null) {
      intakes.heldKeys.add(key);
      continue;
    }
    const product = productById(ctx.products, productId);
    const ownRows = [...new Map(rowsByOrganization.get(id)?.map((row) => [row.id, row])).values()];
    const quota = toQuota(ctx.products, { id, productId, plan }, ownRows[0] ?? null);
    const routes = ownRows.map((row) => toRoute(product, row));
    const intake = byId.get(id) ?? {
      organizationId: id,
      externalId,
      keys: [],
      product,
      quota,
      routes,
    };
    intake.keys.push(key);
    byId.set(id, intake);
    intakes.byKey.set(key, intake);
  }
  return intakes;
}

/**
 * Counting an event in a summary, a backlog or the drops needs its endpoint's rows. This locks them
 * where that may happen within so many events, and names the organizations of those that are held.
 */
export async function lockCountingEndpoints(
  tx: RawSql,
  intakes: readonly Intake[],
  events: number,
): Promise<string[]> {
  const needed = intakes.flatMap(({ keys, quota, routes }) =>
    routes
      .filter((route) => route.window !== null || route.backlog !== null || roomIn(quota) < events)
      .map(({ id }) => ({ id, keys })),
  );
  if (needed.length === 0) return [];

  const rows = await tx.$queryRaw<{ id: string }[]>`
    SELECT id FROM endpoints JOIN backlogs ON endpoint_id = id
    WHERE id = ANY(${needed.map(({ id }) => id)}::uuid[])
    FOR KEY SHARE OF endpoints SKIP LOCKED FOR NO KEY UPDATE OF backlogs SKIP LOCKED`;
  const locked = new Set(rows.map(({ id }) => id));
  return needed.filter(({ id }) => !locked.has(id)).flatMap(({ keys }) => keys);
}
