import { z } from 'zod';
import { emailInput } from '@/lib/values/email';
import type { Context } from '@/lib/context';
import { findKnownUser } from '../people/users';
import { startSession } from './start-session';

const verifiedClaims = z.object({
  // Lower-casing turns the Kelvin sign into a k, which would make another's address of this one.
  email: z
    .string()
    .regex(/^[ -~]+$/)
    .pipe(emailInput),
  // Some providers send the word.
  email_verified: z.literal([true, 'true']),
});

/** Opens a session for a known person whose address the provider has verified. Else null. */
export async function signInWithOidc(ctx: Context, claims: unknown): Promise<string | null> {
  const verified = verifiedClaims.safeParse(claims);
  const user = verified.success ? await findKnownUser(ctx.db, verified.data.email) : null;
  return user === null ? null : startSession(ctx, ctx.db, { userId: user.id });
}
