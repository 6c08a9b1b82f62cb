import { systemActor } from '@/lib/access/actor';
import { checkSecret } from '@/lib/installation/check-secret';
import { createKey } from '@/lib/identity/keys/create-key';
import { withMigratedDatabase } from '../command-context';

export function keysCreate(stopping: AbortSignal, options: unknown): Promise<void> {
  return withMigratedDatabase(stopping, async (ctx) => {
    await checkSecret(ctx);
    const { token } = await createKey(ctx, systemActor, options);
    console.log(token);
  });
}
