import { hashToken } from '@/lib/platform/encryption';
import type { Context } from '@/lib/context';
import { hasOperator } from '../people/staff';

export type LinkPreview =
  | { kind: 'user'; email: string }
  | { kind: 'portal'; organizationName: string }
  | { kind: 'first_operator' };

/** What a link would open, without using it up. Null if it no longer works. */
export async function previewLink(ctx: Context, token: string): Promise<LinkPreview | null> {
  const link = await ctx.db.signInLink.findUnique({
    where: { tokenHash: hashToken(token), expiresAt: { gt: ctx.clock.now() } },
    include: { user: true, organization: true },
  });
  if (link === null) return null;
  if (link.user !== null) return { kind: 'user', email: link.user.email };
  if (link.organization !== null)
    return { kind: 'portal', organizationName: link.organization.name };
  return (await hasOperator(ctx.db)) ? null : { kind: 'first_operator' };
}
