import { systemActor } from '@/lib/access';
import { checkSecret } from '@/lib/installation';
import { createLoginLink } from '@/lib/identity';
import { withMigratedDatabase } from '../command-context';

export function loginLink(stopping: AbortSignal, email: string, staff?: string): Promise<void> {
  return withMigratedDatabase(stopping, async (ctx) => {
    await checkSecret(ctx);
    const { url } = await createLoginLink(ctx, systemActor, { email, staff });
    console.log(url);
  });
}
