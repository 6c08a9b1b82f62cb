import { z } from 'zod';
import { emailInput } from '@/lib/values/email';
import { locales } from '@/lib/values/locale';
import type { SignInMail } from '@/lib/notifications';
import { parseInput } from '@/lib/values/parse-input';
import { Refusal } from '@/lib/values/refusal';
import { returnPath } from './return-path';
import { MINUTE } from '@/lib/values/time';
import { hashToken } from '@/lib/platform/encryption';
import { takeTurn } from '@/lib/access';
import type { Context } from '@/lib/context';

// No longer than a link lasts, so whoever is refused has links in their inbox that still work.
const PER_ADDRESS = { limit: 5, perMs: 30 * MINUTE };

export const signInMailInput = z.object({
  email: emailInput,
  locale: z.enum(locales),
  next: z.unknown().optional(),
});

/**
 * Does the same work for every address, so neither the answer nor its time tells who is known.
 * The worker discards the mail of a stranger.
 */
export async function requestSignInMail(ctx: Context, input: unknown): Promise<void> {
  const { email, locale, next } = parseInput(signInMailInput, input);
  if (!(await takeTurn(ctx, `sign-in:${hashToken(email)}`, PER_ADDRESS))) {
    throw new Refusal('rate_limited', 'Too many sign-in links were requested for this address.', {
      field: 'email',
      reason: 'too_many_sign_in_mails',
    });
  }

  const now = ctx.clock.now();
  const content = { kind: 'sign_in', locale, next: returnPath(next) } satisfies SignInMail;
  await ctx.db.mail.create({ data: { recipient: email, content, createdAt: now, dueAt: now } });
  await ctx.queue.wake('mail');
}
