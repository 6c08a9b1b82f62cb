import { productById, refreshCatalog, type Product, type Products } from '@/lib/catalog';
import type { Context } from '@/lib/context';
import { floorTo, HOUR } from '@/lib/values/time';
import { Prisma, type Queryable, type RawSql, type Row } from '@/lib/platform/database/database';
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

/** Call it before `toQuota`: another process may have applied a plan, and used it, a moment ago. */
export async function learnPlans(
  ctx: Context,
  db: RawSql,
  organizations: readonly { productId: string; plan: string | null }[],
): Promise<void> {
  const isKnown = organizations.every(
    ({ productId, plan }) => plan === null || ctx.products.get(productId)?.plans.has(plan),
  );
  if (!isKnown) await refreshCatalog(ctx, db);
}

/** A plan that no file has gets the lowest limit there is. What that holds back can be recovered. */
function limitOf({ plans }: Product, plan: string): number | null {
  const limit = plans.get(plan);
  if (limit !== undefined) return limit;
  const limits = [...plans.values()].filter((each) => each !== null);
  return limits.length === 0 ? 0 : Math.min(...limits);
}

export function toQuota(
  products: Products,
  organization: Planned,
  usage: Usage | null,
): OrganizationQuota {
  const limit = limitOf(productById(products, organization.productId), organization.plan);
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
  ctx: Context,
  db: Queryable,
  organizationId: number,
  now: Date,
): Promise<OrganizationQuota> {
  const organization = await db.organization.findUniqueOrThrow({
    where: { id: organizationId },
    include: { quotaUsage: { where: { hour: floorTo(now, HOUR) } } },
  });
  await learnPlans(ctx, db, [organization]);
  return toQuota(ctx.products, organization, organization.quotaUsage[0] ?? null);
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
