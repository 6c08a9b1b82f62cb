import { randomText } from '@/lib/values/random-text';
import { addMs } from '@/lib/values/time';
import type { MemberRole } from '@/lib/values/vocabulary';
import { withQuery } from '@/lib/values/with-query';
import type { Queryable } from '@/lib/platform/database/database';
import { hashToken } from '@/lib/platform/encryption';
import type { Context } from '@/lib/context';

const TOKEN_LENGTH = 43;

type Grant =
  | { kind: 'user'; userId: string }
  | { kind: 'portal'; organizationId: number; portalEmail: string; portalRole: MemberRole }
  | { kind: 'first_operator' };

export interface SignInLink {
  url: string;
}

/** The caller has authorized this. Only the token's hash is kept. */
export async function issueLink(
  ctx: Context,
  tx: Queryable,
  grant: Grant,
  { lifetime, next = null }: { lifetime: number; next?: string | null },
): Promise<SignInLink> {
  const token = randomText(TOKEN_LENGTH);
  await tx.signInLink.create({
    data: { ...grant, tokenHash: hashToken(token), expiresAt: addMs(ctx.clock.now(), lifetime) },
  });
  return { url: ctx.config.publicUrl + withQuery('/sign-in/link', { token, next }) };
}
