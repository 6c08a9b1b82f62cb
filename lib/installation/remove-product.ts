import { authorize, isCustomer, type Actor } from '@/lib/access';
import { eraseAlertEndpoints } from '@/lib/alerts';
import { changeCatalog } from '@/lib/catalog';
import type { Context } from '@/lib/context';
import { removeOrganization } from '@/lib/organizations';

export interface ProductData {
  organizations: number;
  keys: number;
}

export async function countProductData(
  ctx: Context,
  actor: Actor,
  productId: string,
): Promise<ProductData> {
  authorize(actor, 'manage_installation');
  return {
    organizations: await ctx.db.organization.count({ where: { productId, AND: isCustomer } }),
    keys: await ctx.db.apiKey.count({ where: { productId } }),
  };
}

/** Erases all that the database holds of a product, whether or not it still has a file. */
export async function removeProduct(ctx: Context, actor: Actor, productId: string): Promise<void> {
  authorize(actor, 'manage_installation');
  // The keys go first, so that the vendor's backend cannot make organizations meanwhile.
  await ctx.db.apiKey.deleteMany({ where: { productId } });
  const where = { productId, AND: isCustomer };
  for (const organization of await ctx.db.organization.findMany({ where })) {
    await removeOrganization(ctx, actor, organization);
  }
  await eraseAlertEndpoints(ctx, productId);
  await ctx.db.refusedPublish.deleteMany({ where: { productId } });
  await changeCatalog(ctx, (tx) => tx.addedType.deleteMany({ where: { productId } }));
}
