import { z } from 'zod';
import {
  createOnce,
  lockOrganization,
  reachOrganization,
  takeTurn,
  type Actor,
} from '@/lib/access';
import type { FromForm } from '@/lib/values/edit';
import { emailInput } from '@/lib/values/email';
import { defaultLocale, locales } from '@/lib/values/locale';
import type { InvitationMail } from '@/lib/notifications';
import { parseInput } from '@/lib/values/parse-input';
import { Refusal } from '@/lib/values/refusal';
import { HOUR } from '@/lib/values/time';
import { memberRoles, type OrganizationRef } from '@/lib/values/vocabulary';
import { labelOf, recordChange } from '@/lib/audit';
import type { Context } from '@/lib/context';
import type { Queryable } from '@/lib/platform/database/database';
import { findMembership } from './membership';
import { holdUser } from './users';

/** An owner can write to any address this way, which must not make a spam relay of it. */
const PER_ORGANIZATION = { limit: 50, perMs: HOUR };

export const invitationInput = z.strictObject({
  email: emailInput,
  role: z.enum(memberRoles),
  /** The mail's language, unless the person's own is known. */
  locale: z.enum(locales).default(defaultLocale),
});

async function takeInvitationTurn(ctx: Context, organizationId: number): Promise<void> {
  if (!(await takeTurn(ctx, `invitations:${organizationId}`, PER_ORGANIZATION))) {
    throw new Refusal(
      'rate_limited',
      'This organization has sent too many invitations this hour.',
      {
        reason: 'too_many_invitations',
        values: { limit: PER_ORGANIZATION.limit },
      },
    );
  }
}

async function writeInvitation(
  tx: Queryable,
  actor: Actor,
  {
    organizationId,
    email,
    locale,
    at,
  }: { organizationId: number; email: string; locale: string; at: Date },
): Promise<void> {
  const content = {
    kind: 'invitation',
    locale,
    invitedBy: labelOf(actor),
  } satisfies InvitationMail;
  await tx.mail.create({
    data: { organizationId, recipient: email, content, createdAt: at, dueAt: at },
  });
}

/** Adds a member and mails them a link. It goes the same whether or not they were known. */
export async function inviteMember(
  ctx: Context,
  actor: Actor,
  ref: OrganizationRef,
  input: unknown,
  { requestId }: FromForm = {},
): Promise<void> {
  const { id: organizationId } = await reachOrganization(ctx, actor, ref, 'manage_members');
  const { email, role, locale } = parseInput(invitationInput, input);
  await takeInvitationTurn(ctx, organizationId);

  const request = { actor, requestId, about: ['member', organizationId, email, role] };
  await createOnce(ctx, request, async (tx) => {
    await lockOrganization(tx, organizationId);
    const at = ctx.clock.now();
    const user = await holdUser(tx, email, at);
    const { count } = await tx.membership.createMany({
      data: { organizationId, userId: user.id, role, createdAt: at },
      skipDuplicates: true,
    });
    if (count === 0) {
      const details = { field: 'email', reason: 'already_member' };
      throw new Refusal('conflict', 'This person is a member already.', details);
    }

    await writeInvitation(tx, actor, { organizationId, email, locale, at });
    await recordChange(tx, actor, {
      at,
      organizationId,
      action: 'member_added',
      details: { email, role },
    });
  });
  await ctx.queue.wake('mail');
}

/** Mails a member a new invitation, in the place of any that still waits. */
export async function resendInvitation(
  ctx: Context,
  actor: Actor,
  ref: OrganizationRef,
  input: unknown,
): Promise<void> {
  const { id: organizationId } = await reachOrganization(ctx, actor, ref, 'manage_members');
  const { email, locale } = parseInput(invitationInput.omit({ role: true }), input);
  await takeInvitationTurn(ctx, organizationId);

  await ctx.db.$transaction(async (tx) => {
    await lockOrganization(tx, organizationId);
    const { userId } = await findMembership(tx, organizationId, email);
    const at = ctx.clock.now();
    const content = { path: ['kind'], equals: 'invitation' };
    await tx.mail.deleteMany({
      where: { organizationId, recipient: email, sentAt: null, content },
    });
    await tx.membership.updateMany({
      where: { organizationId, userId },
      data: { invitationFailed: false },
    });
    await writeInvitation(tx, actor, { organizationId, email, locale, at });
    await recordChange(tx, actor, {
      at,
      organizationId,
      action: 'invitation_resent',
      details: { email },
    });
  });
  await ctx.queue.wake('mail');
}
