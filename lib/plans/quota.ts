import { productById, type Products } from '@/lib/catalog/product';
import { floorTo, HOUR } from '@/lib/values/time';
import { Prisma, type Queryable, type Row } from '@/lib/platform/database/database';
import { jsonRows } from '@/lib/platform/database/json-rows';

type Planned = Pick<Row.Organization, 'id' | 'productId' | 'plan'>;
export type Usage = Pick<Row.QuotaUsage, 'used' | 'dropped' | 'exhaustedAt'>;

/** An organization's use of its plan in the present hour. */
export interface Quota {
  plan: string;
  limit: number | null;
  used: number;
  dropped: number;
  exhaustedAt: Date | null;
}

export interface OrganizationQuota extends Quota {
  organizationId: number;
}

export function roomIn(quota: Quota): number {
  return quota.limit === null ? Infinity : Math.max(0, quota.limit - quota.used);
}

export function spend(quota: Quota, events: number, now: Date): void {
  quota.used += events;
  quota.exhaustedAt = roomIn(quota) === 0 ? now : null;
}

export function toQuota(
  products: Products,
  organization: Planned,
  usage: Usage | null,
): OrganizationQuota {
  // In a rolling deploy, an older process may not know a new plan. It must not drop events for that.
  const limit = productById(products, organization.productId).plans.get(organization.plan) ?? null;
  return {
    organizationId: organization.id,
    plan: organization.plan,
    limit,
    used: usage?.used ?? 0,
    dropped: usage?.dropped ?? 0,
    exhaustedAt: usage?.exhaustedAt ?? null,
  };
}

export async function readQuota(
  db: Queryable,
  products: Products,
  organizationId: number,
  now: Date,
): Promise<OrganizationQuota> {
  const organization = await db.organization.findUniqueOrThrow({
    where: { id: organizationId },
    include: { quotaUsage: { where: { hour: floorTo(now, HOUR) } } },
  });
  return toQuota(products, organization, organization.quotaUsage[0] ?? null);
}

/** The statement that stores quotas, which must have been read under their organizations' locks. */
export function saveQuotasSql(quotas: readonly OrganizationQuota[], now: Date): Prisma.Sql {
  const rows = jsonRows(quotas, {
    organizationId: 'int',
    used: 'int',
    dropped: 'int',
    exhaustedAt: 'timestamptz',
  });
  return Prisma.sql`
    INSERT INTO quota_usage (organization_id, hour, used, dropped, exhausted_at)
    SELECT "organizationId", ${floorTo(now, HOUR)}::timestamptz, used, dropped, "exhaustedAt"
    FROM ${rows} quota
    ON CONFLICT (organization_id, hour) DO UPDATE
    SET used = excluded.used, dropped = excluded.dropped, exhausted_at = excluded.exhausted_at`;
}
