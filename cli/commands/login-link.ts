import { systemActor } from '@/lib/access/actor';
import { checkSecret } from '@/lib/installation/check-secret';
import { createLoginLink } from '@/lib/identity/sign-in/create-login-link';
import { withMigratedDatabase } from '../command-context';

export function loginLink(stopping: AbortSignal, email: string, staff?: string): Promise<void> {
  return withMigratedDatabase(stopping, async (ctx) => {
    await checkSecret(ctx);
    const { url } = await createLoginLink(ctx, systemActor, { email, staff });
    console.log(url);
  });
}
