import type { Queryable } from '@/lib/platform/database/database';

/** Ends an address's portal links and sessions in one organization. Answers whether it had any. */
export async function endPortalAccess(
  tx: Queryable,
  organizationId: number,
  portalEmail: string,
  now: Date,
): Promise<boolean> {
  const where = { organizationId, portalEmail, expiresAt: { gt: now } };
  // Links first: that waits for one that is being redeemed, whose session is then seen.
  const links = await tx.signInLink.deleteMany({ where });
  const sessions = await tx.session.deleteMany({ where });
  return links.count + sessions.count > 0;
}
