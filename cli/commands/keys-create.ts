import { systemActor } from '@/lib/access';
import { applyProductIfNew, checkSecret } from '@/lib/installation';
import { createKey } from '@/lib/identity';
import { withMigratedDatabase } from '../command-context';

export function keysCreate(stopping: AbortSignal, options: { product: string }): Promise<void> {
  return withMigratedDatabase(stopping, async (ctx) => {
    await checkSecret(ctx);
    await applyProductIfNew(ctx, options.product);
    const { token } = await createKey(ctx, systemActor, options);
    console.log(token);
  });
}
