import { randomText } from '@/lib/values/random-text';
import { addMs } from '@/lib/values/time';
import type { MemberRole } from '@/lib/values/vocabulary';
import { withQuery, type Query } from '@/lib/values/with-query';
import type { Queryable } from '@/lib/platform/database/database';
import { hashToken } from '@/lib/platform/encryption';
import type { Context } from '@/lib/context';

const TOKEN_LENGTH = 43;

type Grant =
  | { kind: 'user'; userId: string }
  | {
      kind: 'portal';
      organizationId: number;
      portalEmail: string;
      portalRole: MemberRole;
      returnUrl?: string | null;
    }
  | { kind: 'first_operator' };

interface LinkOptions {
  lifetime: number;
  /** The page that takes the link. */
  path?: string;
  /** The page to open afterwards. */
  next?: string | null;
  query?: Query;
}

export interface SignInLink {
  url: string;
}

/** The caller has authorized this. Only the token's hash is kept. */
export async function issueLink(
  ctx: Context,
  tx: Queryable,
  grant: Grant,
  { lifetime, path = '/sign-in/link', next, query }: LinkOptions,
): Promise<SignInLink> {
  const token = randomText(TOKEN_LENGTH);
  await tx.signInLink.create({
    data: { ...grant, tokenHash: hashToken(token), expiresAt: addMs(ctx.clock.now(), lifetime) },
  });
  return { url: ctx.config.publicUrl + withQuery(path, { token, next, ...query }) };
}
