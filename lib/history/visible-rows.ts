// The actor's scope and a list's filters, as subqueries for the raw SQL of the history.
import { organizationScope, scopeOf, type Actor } from '@/lib/access';
import { Prisma } from '@/lib/platform/database/database';
import type { Product } from '@/lib/catalog';
import type { Context } from '@/lib/context';
import { ALERT_PRODUCT_ID } from '@/lib/values/alerts';

export interface OrganizationFilter {
  product?: string;
  organization?: string;
  /** Alerts show only where their endpoint or delivery is asked for. */
  endpoint?: string;
  delivery?: string;
}

/** `AND <condition>`, or nothing where there is no value to compare with. */
export function andIf(value: unknown, condition: Prisma.Sql): Prisma.Sql {
  return value === undefined || value === null ? Prisma.empty : Prisma.sql`AND ${condition}`;
}

/** Starting from this table also hides the rows that an erased organization has left behind. */
export function visibleOrganizationIds(actor: Actor, filter: OrganizationFilter = {}): Prisma.Sql {
  const { productId, organizationIds } = scopeOf(actor);
  const isById = (filter.endpoint ?? filter.delivery) !== undefined;
  return Prisma.sql`
    SELECT id FROM organizations WHERE (${isById} OR product_id <> ${ALERT_PRODUCT_ID})
    ${andIf(productId, Prisma.sql`product_id = ${productId}`)}
    ${andIf(organizationIds, Prisma.sql`id = ANY(${organizationIds}::int[])`)}
    ${andIf(filter.product, Prisma.sql`product_id = ${filter.product}`)}
    ${andIf(filter.organization, Prisma.sql`${filter.organization} IN (external_id, uid)`)}`;
}

/** Deleted endpoints too, as their history stays. */
export function visibleEndpointIds(actor: Actor, filter: OrganizationFilter): Prisma.Sql {
  const { environment } = scopeOf(actor);
  return Prisma.sql`
    SELECT id FROM endpoints WHERE organization_id IN (${visibleOrganizationIds(actor, filter)})
    ${andIf(environment, Prisma.sql`environment = ${environment}::environment`)}
    ${andIf(filter.endpoint, Prisma.sql`id = ${filter.endpoint}::uuid`)}`;
}

/** Every product for staff. For others, those of their organizations. */
export async function visibleProducts(ctx: Context, actor: Actor): Promise<Product[]> {
  const { productId, organizationIds } = scopeOf(actor);
  const products = [...ctx.products.values()];
  if (organizationIds === null) return products.filter(({ id }) => id === (productId ?? id));

  const organizations = await ctx.db.organization.findMany({ where: organizationScope(actor) });
  return products.filter(({ id }) => organizations.some((own) => own.productId === id));
}
