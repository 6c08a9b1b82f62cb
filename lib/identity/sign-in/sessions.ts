// A session from its start to its end. Its roles are read anew at each request.
import { addMs } from '@/lib/values/time';
import type { Queryable, Row } from '@/lib/platform/database/database';
import type { Context } from '@/lib/context';
import { lifetimes } from './lifetimes';
import type { PersonActor } from '@/lib/access';

type Holder =
  | { userId: string }
  | Pick<Row.Session, 'organizationId' | 'portalEmail' | 'portalRole' | 'accessHash'>;

/** Answers the session's id. */
export async function startSession(
  ctx: Context,
  tx: Queryable,
  holder: Holder,
  latestEnd: Date | null = null,
): Promise<string> {
  const lifetime = 'userId' in holder ? lifetimes.userSession : lifetimes.portalSession;
  const usualEnd = addMs(ctx.clock.now(), lifetime);
  const session = await tx.session.create({
    data: {
      ...holder,
      expiresAt: latestEnd !== null && latestEnd < usualEnd ? latestEnd : usualEnd,
    },
  });
  return session.id;
}

/** The holder of a session, with their roles of this moment. Null if it has ended. */
export async function findSessionActor(ctx: Context, id: string): Promise<PersonActor | null> {
  const session = await ctx.db.session.findUnique({
    where: { id, expiresAt: { gt: ctx.clock.now() } },
    include: { user: { include: { memberships: true } } },
  });
  if (session === null) return null;

  const { user, organizationId, portalEmail, portalRole } = session;
  if (organizationId !== null && portalEmail !== null && portalRole !== null) {
    return { kind: 'portal', email: portalEmail, organizationId, role: portalRole };
  }
  if (user === null || (user.staffRole === null && user.memberships.length === 0)) return null;
  return {
    kind: 'user',
    userId: user.id,
    email: user.email,
    staffRole: user.staffRole,
    memberships: new Map(user.memberships.map((each) => [each.organizationId, each.role])),
  };
}

export async function endSession(ctx: Context, id: string): Promise<void> {
  await ctx.db.session.deleteMany({ where: { id } });
}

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
