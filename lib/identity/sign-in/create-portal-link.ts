import { z } from 'zod';
import { lockOrganization, reachOrganization, type Actor } from '@/lib/access';
import { emailInput } from '@/lib/values/email';
import { locales } from '@/lib/values/locale';
import { portalLinkPath } from '@/lib/values/paths';
import { themes } from '@/lib/values/theme';
import { webAddress } from '@/lib/values/web-address';
import { parseInput } from '@/lib/values/parse-input';
import { memberRoles, type OrganizationRef } from '@/lib/values/vocabulary';
import { recordChange } from '@/lib/audit';
import type { Context } from '@/lib/context';
import { issueLink, type SignInLink } from './links';
import { lifetimes } from './lifetimes';
import { issuePortalToken } from './portal-tokens';
import { hashToken } from '@/lib/platform/encryption';
import { addMs } from '@/lib/values/time';

const localeInput = z
  .string()
  .overwrite((tag) =>
    tag
      .trim()
      .toLowerCase()
      .replace(/[-_].*/, ''),
  )
  .pipe(z.enum(locales));

export const portalLinkInput = z.strictObject({
  email: emailInput.describe('Names the holder in the audit log, and confers nothing.'),
  role: z.enum(memberRoles),
  return_url: webAddress(['https', 'http'])
    .nullish()
    .describe('The page of your application that the portal leads back to.'),
  locale: localeInput.nullish().describe(`${locales.join(', ')}; a region is ignored.`),
  theme: z.enum(themes).nullish(),
});

/**
 * A link that opens this one organization, in this one role. With `accessMs` it comes with a portal
 * token, and the token, the link and its session all end within that time.
 */
export async function createPortalLink(
  ctx: Context,
  actor: Actor,
  ref: OrganizationRef,
  input: unknown,
  { accessMs }: { accessMs?: number } = {},
): Promise<SignInLink & { token?: string }> {
  const { id: organizationId } = await reachOrganization(ctx, actor, ref, 'make_portal_links');
  const { email, role, return_url: returnUrl, locale, theme } = parseInput(portalLinkInput, input);

  return ctx.db.$transaction(async (tx) => {
    await lockOrganization(tx, organizationId);
    await recordChange(tx, actor, {
      at: ctx.clock.now(),
      organizationId,
      action: 'portal_link_created',
      details: { email, role },
    });
    const holder = { organizationId, portalEmail: email, portalRole: role };
    const grant = { kind: 'portal', ...holder, returnUrl } as const;
    const page = { path: portalLinkPath(ref.productId), query: { locale, theme } };
    if (accessMs === undefined) {
      return issueLink(ctx, tx, grant, { ...page, lifetime: lifetimes.portalLink });
    }

    const expiresAt = addMs(ctx.clock.now(), accessMs);
    const token = await issuePortalToken(tx, { ...holder, expiresAt });
    const access = { accessHash: hashToken(token), accessEndsAt: expiresAt };
    const link = await issueLink(ctx, tx, { ...grant, ...access }, { ...page, lifetime: accessMs });
    return { ...link, token };
  });
}
