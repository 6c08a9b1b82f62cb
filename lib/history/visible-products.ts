import type { Actor } from '@/lib/access/actor';
import type { Product } from '@/lib/catalog/product';
import { organizationScope, scopeOf } from '@/lib/access/scope';
import type { Context } from '@/lib/context';

/** Every product for staff. For others, those of their organizations. */
export async function visibleProducts(ctx: Context, actor: Actor): Promise<Product[]> {
  const { productId, organizationIds } = scopeOf(actor);
  const products = [...ctx.products.values()];
  if (organizationIds === null) return products.filter(({ id }) => id === (productId ?? id));

  const organizations = await ctx.db.organization.findMany({ where: organizationScope(actor) });
  return products.filter(({ id }) => organizations.some((own) => own.productId === id));
}
