// An organization's members: who they are, and changing or removing one.
import { lockOrganization, reachOrganization, type Actor } from '@/lib/access';
import { memberRoles, type MemberRole, type OrganizationRef } from '@/lib/values/vocabulary';
import type { Context } from '@/lib/context';
import { z } from 'zod';
import { refuseIfChangedMeanwhile, type FromForm } from '@/lib/values/edit';
import { emailInput } from '@/lib/values/email';
import { parseInput } from '@/lib/values/parse-input';
import { recordChange } from '@/lib/audit';
import { findMembership, keepLastOwner } from './membership';
import { notFound } from '@/lib/values/refusal';
import { deleteKey } from '../keys/manage-keys';
import { endPortalAccess } from '../sign-in/sessions';
import { forgetIfRoleless } from './users';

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

export const memberRoleInput = z.strictObject({ email: emailInput, role: z.enum(memberRoles) });

export async function changeMemberRole(
  ctx: Context,
  actor: Actor,
  ref: OrganizationRef,
  input: unknown,
  form: FromForm = {},
): Promise<void> {
  const { id: organizationId } = await reachOrganization(ctx, actor, ref, 'manage_members');
  const { email, role } = parseInput(memberRoleInput, input);

  await ctx.db.$transaction(async (tx) => {
    await lockOrganization(tx, organizationId);
    const membership = await findMembership(tx, organizationId, email);
    refuseIfChangedMeanwhile(form, { role: membership.role }, { role });
    if (membership.role === role) return;
    await keepLastOwner(tx, membership);

    await tx.membership.updateMany({
      where: { organizationId, userId: membership.userId },
      data: { role },
    });
    await recordChange(tx, actor, {
      at: ctx.clock.now(),
      organizationId,
      action: 'member_role_changed',
      details: { email, role, oldRole: membership.role },
    });
  });
}

/** Ends an address's role in the organization, with the keys that it made, and its portal access. */
export async function removeMember(
  ctx: Context,
  actor: Actor,
  ref: OrganizationRef,
  address: string,
): Promise<void> {
  const { id: organizationId } = await reachOrganization(ctx, actor, ref, 'manage_members');
  const { data: email } = emailInput.safeParse(address);
  if (email === undefined) throw notFound('member');

  await ctx.db.$transaction(async (tx) => {
    await lockOrganization(tx, organizationId);
    const at = ctx.clock.now();
    const change = { at, organizationId, details: { email } };

    const membership = await tx.membership.findFirst({
      where: { organizationId, user: { email } },
    });
    if (membership !== null) {
      await keepLastOwner(tx, membership);
      await tx.membership.deleteMany({ where: { organizationId, userId: membership.userId } });
      const madeByThem = { organizationId, memberId: membership.userId };
      for (const key of await tx.apiKey.findMany({ where: madeByThem })) {
        await deleteKey(ctx, tx, actor, key);
      }
      await forgetIfRoleless(tx, membership.userId);
      await recordChange(tx, actor, { ...change, action: 'member_removed' });
    }

    if (await endPortalAccess(tx, organizationId, email, at)) {
      await recordChange(tx, actor, { ...change, action: 'portal_access_ended' });
    } else if (membership === null) {
      throw notFound('member');
    }
  });
}
