import type { Route } from './admission';
import { groupBy } from '@/lib/values/group-by';
import { productById, type Product } from '@/lib/catalog/product';
import { openWindowOf } from '@/lib/delivery/summaries/summary-window';
import { floorTo, HOUR } from '@/lib/values/time';
import type { OrganizationRef } from '@/lib/values/vocabulary';
import type { RawSql, Row } from '@/lib/platform/database/database';
import { jsonRows } from '@/lib/platform/database/json-rows';
import type { Context } from '@/lib/context';
import { toQuota, type OrganizationQuota, type Usage } from '@/lib/plans/quota';
import { isHeldSql } from '@/lib/delivery/batches';
import type { Recipient } from '@/lib/delivery/draft';

export type EndpointRoute = Route & Recipient;

/** All that decides what becomes of an organization's events. */
export interface Intake {
  organizationId: number;
  product: Product;
  quota: OrganizationQuota;
  routes: EndpointRoute[];
}

type LockedOrganization = Pick<Row.Organization, 'id' | 'productId' | 'externalId' | 'plan'>;

type RouteRow = Recipient &
  Usage &
  Pick<Row.Endpoint, 'environment' | 'mode' | 'eventTypes' | 'pausedAt'> &
  Pick<Row.Endpoint, 'windowFrom' | 'windowTo' | 'summaryMinutes'> & {
    heldSince: Date | null;
    held: number;
  };

export function intakeKey({ productId, externalId }: OrganizationRef): string {
  return `${productId}/${externalId}`;
}

/** Takes the locks of those that exist, in the order of their ids so that no two publishes deadlock. */
export function lockOrganizations(
  tx: RawSql,
  wanted: readonly OrganizationRef[],
): Promise<LockedOrganization[]> {
  const distinct = [...new Map(wanted.map((ref) => [intakeKey(ref), ref])).values()];
  return tx.$queryRaw`
    SELECT id, product_id AS "productId", external_id AS "externalId", plan
    FROM organizations
    WHERE (product_id, external_id) IN ${jsonRows(distinct, { productId: 'text', externalId: 'text' })}
    ORDER BY id
    FOR NO KEY UPDATE`;
}

function toRoute(product: Product, row: RouteRow): EndpointRoute {
  const { heldSince: since, held } = row;
  const limit = product.backlogLimit;
  const backlog = since === null || limit === null ? null : { since, held, limit };
  return { ...row, window: openWindowOf(row), backlog };
}

/** A statement of its own, as one that has waited for a lock does not see what was done meanwhile. */
export async function readIntakes(
  ctx: Context,
  tx: RawSql,
  organizations: readonly LockedOrganization[],
  now: Date,
): Promise<Map<string, Intake>> {
  const rows = await tx.$queryRaw<RouteRow[]>`
    SELECT endpoint.id, endpoint.organization_id AS "organizationId",
           environment::text, mode::text, format::text, event_types AS "eventTypes",
           paused_at AS "pausedAt", window_from AS "windowFrom", window_to AS "windowTo",
           summary_minutes AS "summaryMinutes",
           CASE WHEN mode = 'batch' AND ${isHeldSql} THEN lane.failing_since END AS "heldSince",
           CASE WHEN backlog.held_since = lane.failing_since THEN backlog.held ELSE 0 END AS held,
           usage.used, usage.dropped, usage.exhausted_at AS "exhaustedAt"
    FROM endpoints endpoint
    JOIN lanes lane ON lane.endpoint_id = endpoint.id
    JOIN backlogs backlog ON backlog.endpoint_id = endpoint.id
    LEFT JOIN quota_usage usage
      ON usage.organization_id = endpoint.organization_id AND usage.hour = ${floorTo(now, HOUR)}
    WHERE endpoint.organization_id = ANY(${organizations.map(({ id }) => id)}::int[])
      AND deleted_at IS NULL`;
  const rowsByOrganization = groupBy(rows, (row) => row.organizationId);

  return new Map(
    organizations.map((organization) => {
      const product = productById(ctx.products, organization.productId);
      const ownRows = rowsByOrganization.get(organization.id);
      const intake: Intake = {
        organizationId: organization.id,
        product,
        quota: toQuota(ctx.products, organization, ownRows?.[0] ?? null),
        routes: ownRows?.map((row) => toRoute(product, row)) ?? [],
      };
      return [intakeKey(organization), intake];
    }),
  );
}
