import type { PersonActor } from '@/lib/access/actor';
import type { Context } from '@/lib/context';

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
