import { hashToken } from '@/lib/platform/encryption';
import type { Context } from '@/lib/context';
import type { StaffRole } from '@/lib/values/vocabulary';
import { hasOperator } from '../people/staff';

export type LinkPreview =
  | { kind: 'user'; email: string; userId: string; staffRole: StaffRole | null }
  | { kind: 'portal'; productId: string; returnUrl: string | null }
  | { kind: 'first_operator' };

/** What a link would open, without using it up. Null if it no longer works. */
export async function previewLink(ctx: Context, token: string): Promise<LinkPreview | null> {
  const link = await ctx.db.signInLink.findUnique({
    where: { tokenHash: hashToken(token), expiresAt: { gt: ctx.clock.now() } },
    include: { user: true, organization: true },
  });
  if (link === null) return null;

  const { user, organization, returnUrl } = link;
  if (user !== null) {
    return { kind: 'user', email: user.email, userId: user.id, staffRole: user.staffRole };
  }
  if (organization !== null) {
    return { kind: 'portal', productId: organization.productId, returnUrl };
  }
  return (await hasOperator(ctx.db)) ? null : { kind: 'first_operator' };
}
