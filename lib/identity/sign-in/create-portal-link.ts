import { z } from 'zod';
import type { Actor } from '@/lib/access/actor';
import { emailInput } from '@/lib/values/email';
import { parseInput } from '@/lib/values/parse-input';
import { memberRoles, type OrganizationRef } from '@/lib/values/vocabulary';
import { lockOrganization } from '@/lib/access/lock-organization';
import { reachOrganization } from '@/lib/access/reach';
import { recordChange } from '@/lib/audit/record-change';
import type { Context } from '@/lib/context';
import { issueLink, type SignInLink } from './issue-link';
import { lifetimes } from './lifetimes';

export const portalLinkInput = z.strictObject({
  email: emailInput.describe('Names the holder in the audit log, and confers nothing.'),
  role: z.enum(memberRoles),
});

/** A link that opens this one organization, in this one role. */
export async function createPortalLink(
  ctx: Context,
  actor: Actor,
  ref: OrganizationRef,
  input: unknown,
): Promise<SignInLink> {
  const { id: organizationId } = await reachOrganization(ctx, actor, ref, 'make_portal_links');
  const { email, role } = parseInput(portalLinkInput, input);

  return ctx.db.$transaction(async (tx) => {
    await lockOrganization(tx, organizationId);
    await recordChange(tx, actor, {
      at: ctx.clock.now(),
      organizationId,
      action: 'portal_link_created',
      details: { email, role },
    });
    const grant = { kind: 'portal', organizationId, portalEmail: email, portalRole: role } as const;
    return issueLink(ctx, tx, grant, { lifetime: lifetimes.portalLink });
  });
}
