import { systemActor } from '@/lib/access/actor';
import { applyProductIfNew } from '@/lib/installation/apply-products';
import { checkSecret } from '@/lib/installation/check-secret';
import { createKey } from '@/lib/identity/keys/create-key';
import { withMigratedDatabase } from '../command-context';

export function keysCreate(stopping: AbortSignal, options: { product: string }): Promise<void> {
  return withMigratedDatabase(stopping, async (ctx) => {
    await checkSecret(ctx);
    await applyProductIfNew(ctx, options.product);
    const { token } = await createKey(ctx, systemActor, options);
    console.log(token);
  });
}
