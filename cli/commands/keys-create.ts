import { systemActor } from '@/lib/access/actor';
import { applyProductsAtStart } from '@/lib/installation/apply-products';
import { checkSecret } from '@/lib/installation/check-secret';
import { createKey } from '@/lib/identity/keys/create-key';
import { withMigratedDatabase } from '../command-context';

export function keysCreate(stopping: AbortSignal, options: { product: string }): Promise<void> {
  return withMigratedDatabase(stopping, async (ctx) => {
    await checkSecret(ctx);
    // A first key can be made for a new file before any process has started with it.
    const file = ctx.productFiles.get(options.product);
    if (file !== undefined && !ctx.products.has(file.id)) {
      await applyProductsAtStart(ctx, new Map([...ctx.products, [file.id, file]]));
    }
    const { token } = await createKey(ctx, systemActor, options);
    console.log(token);
  });
}
