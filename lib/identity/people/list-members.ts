import type { Actor } from '@/lib/access/actor';
import type { MemberRole, OrganizationRef } from '@/lib/values/vocabulary';
import { reachOrganization } from '@/lib/access/reach';
import type { Context } from '@/lib/context';

/** Holds nothing of the person beyond this organization, such as whether they were known before. */
export interface MemberView {
  email: string;
  role: MemberRole;
  since: Date;
  /** The mail server has not taken their invitation, though it was tried. */
  invitationFailed: boolean;
}

/** Owners first. */
export async function listMembers(
  ctx: Context,
  actor: Actor,
  ref: OrganizationRef,
): Promise<MemberView[]> {
  const organization = await reachOrganization(ctx, actor, ref, 'read_members');
  const memberships = await ctx.db.membership.findMany({
    where: { organizationId: organization.id },
    include: { user: true },
    orderBy: [{ role: 'asc' }, { user: { email: 'asc' } }],
  });
  return memberships.map(({ user, role, createdAt, invitationFailed }) => ({
    email: user.email,
    role,
    since: createdAt,
    invitationFailed,
  }));
}
