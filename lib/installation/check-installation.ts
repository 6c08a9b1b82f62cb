import type { Context } from '@/lib/context';
import { applyProductsAtStart } from './apply-products';
import { checkSecret } from './check-secret';

/** Applies new product files, or throws a SetupError if the settings do not fit the database. */
export async function checkInstallation(ctx: Context): Promise<void> {
  await checkSecret(ctx);
  await applyProductsAtStart(ctx, ctx.productFiles);
}
