// Svix's API hands out a token beside a portal link. Its holder calls that API as a portal session.
import type { Actor } from '@/lib/access';
import type { Context } from '@/lib/context';
import type { Queryable, Row } from '@/lib/platform/database/database';
import { hashToken } from '@/lib/platform/encryption';
import { randomText } from '@/lib/values/random-text';
import { Refusal } from '@/lib/values/refusal';
import { findSessionActor } from './sessions';

const PREFIX = 'appsk_';
const TOKEN_LENGTH = 43;

type PortalSession = Pick<
  Row.Session,
  'organizationId' | 'portalEmail' | 'portalRole' | 'expiresAt'
>;

export function isPortalToken(token: string): boolean {
  return token.startsWith(PREFIX);
}

/** The caller has authorized this. Only the token's hash is kept. */
export async function issuePortalToken(tx: Queryable, session: PortalSession): Promise<string> {
  const token = PREFIX + randomText(TOKEN_LENGTH);
  await tx.session.create({ data: { ...session, accessHash: hashToken(token) } });
  return token;
}

export async function authenticatePortalToken(
  ctx: Context,
  token: string,
): Promise<{ actor: Actor; productId: string }> {
  const session = await ctx.db.session.findFirst({
    where: { accessHash: hashToken(token), expiresAt: { gt: ctx.clock.now() } },
    include: { organization: true },
  });
  const actor = session && (await findSessionActor(ctx, session.id));
  if (actor && session.organization) return { actor, productId: session.organization.productId };
  throw new Refusal('unauthorized', 'This token is unknown, or has expired.');
}

/** Ends the token, the link that came with it, and the session which that link has opened. */
export async function endPortalToken(ctx: Context, token: string): Promise<void> {
  const where = { accessHash: hashToken(token) };
  await ctx.db.$transaction(async (tx) => {
    // The link first: that waits while it is being redeemed, and its session is then seen.
    await tx.signInLink.deleteMany({ where });
    await tx.session.deleteMany({ where });
  });
}
