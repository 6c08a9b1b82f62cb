import { randomText } from '@/lib/domain/random-text';
import { addMs } from '@/lib/domain/time';
import type { MemberRole } from '@/lib/domain/vocabulary';
import { withQuery } from '@/lib/domain/with-query';
import type { Queryable } from '@/lib/infra/database';
import { hashToken } from '@/lib/infra/encryption';
import type { Context } from '../context';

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
