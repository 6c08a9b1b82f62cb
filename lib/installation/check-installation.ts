import type { Context } from '@/lib/context';
import { checkProducts } from './check-products';
import { checkSecret } from './check-secret';

/** Throws a SetupError if this process's settings do not fit the migrated database. */
export async function checkInstallation(ctx: Context): Promise<void> {
  await checkSecret(ctx);
  await checkProducts(ctx);
}
