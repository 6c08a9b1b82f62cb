import { defaultLocale, isLocale, type Locale } from '@/lib/values/locale';
import type { MailContent, OwnerMail } from '@/lib/notifications';
import { layOutMail, type MailSender, type MailWording } from './mail-layout';
import { organizationPath, productNamedIn } from '@/lib/values/paths';
import { productById } from '@/lib/catalog';
import type { Row } from '@/lib/platform/database/database';
import type { OutgoingMail } from './mailer';
import type { Context } from '@/lib/context';
import { messages } from '@/messages';
import { findKnownUser, issueLink, lifetimes, productOfPerson } from '@/lib/identity';
import { readMissed, type Missed } from '@/lib/recovery';
import { wordInvitation, wordOperatorMail, wordOwnerMail, wordSignInMail } from './word-mail';

/** A sign-in link is in the language of the form that asked for it, all else in the person's own. */
function localeOf(content: MailContent, user: Row.User): Locale {
  const asked = 'locale' in content ? content.locale : null;
  const wishes = content.kind === 'sign_in' ? [asked] : [user.locale, asked];
  return wishes.find(isLocale) ?? defaultLocale;
}

/** As it is when the mail is sent, so that it agrees with the endpoint's card. */
async function missedFor(ctx: Context, mail: OwnerMail): Promise<Missed | null> {
  if (!('endpointId' in mail)) return null;
  const where = { id: mail.endpointId, deletedAt: null };
  const endpoint = await ctx.db.endpoint.findFirst({ where });
  return endpoint && readMissed(ctx.db, endpoint, ctx.clock.now());
}

async function word(
  ctx: Context,
  content: MailContent,
  user: Row.User,
  organization: Row.Organization | null,
  sender: MailSender,
): Promise<MailWording | null> {
  const locale = localeOf(content, user);
  const grant = { kind: 'user', userId: user.id } as const;

  if (content.kind === 'sign_in') {
    const options = { lifetime: lifetimes.mailedLink, next: content.next };
    return wordSignInMail(locale, sender.name, await issueLink(ctx, ctx.db, grant, options));
  }
  if (content.kind === 'network_down') {
    if (user.staffRole !== 'operator') return null;
    return wordOperatorMail(locale, content, ctx.config.publicUrl);
  }
  if (organization === null) return null;

  const membership = await ctx.db.membership.findFirst({
    where: { organizationId: organization.id, userId: user.id },
  });
  if (membership === null && user.staffRole !== 'operator') return null;
  const setting = {
    locale,
    organization,
    product: productById(ctx.products, organization.productId),
  };

  if (content.kind === 'invitation') {
    const options = {
      lifetime: lifetimes.invitationLink,
      next: organizationPath(organization, 'setup'),
    };
    return wordInvitation(setting, content, await issueLink(ctx, ctx.db, grant, options));
  }
  const reader = membership === null ? 'operator' : 'owner';
  const missed = await missedFor(ctx, content);
  return wordOwnerMail(setting, content, { reader, missed, publicUrl: ctx.config.publicUrl });
}

/** Mail about an organization is its product's, and a sign-in link is that of the person's own. */
async function senderOf(
  ctx: Context,
  content: MailContent,
  user: Row.User,
  organization: Row.Organization | null,
): Promise<MailSender> {
  const wishes = content.kind === 'sign_in' ? [productNamedIn(content.next)] : [];
  const product = organization
    ? productById(ctx.products, organization.productId)
    : await productOfPerson(ctx, { userId: user.id, staffRole: user.staffRole }, wishes);
  const helpLabel = messages[localeOf(content, user)].frame.help;
  return { name: product?.name ?? 'Postbode', brand: product?.brand ?? {}, helpLabel };
}

/** Words a row of the outbox, and makes its link. Null if its recipient may no longer get it. */
export async function composeMail(ctx: Context, id: string): Promise<OutgoingMail | null> {
  const mail = await ctx.db.mail.findUnique({ where: { id }, include: { organization: true } });
  if (mail === null || mail.recipient === null) return null;
  const user = await findKnownUser(ctx.db, mail.recipient);
  if (user === null) return null;

  const content = mail.content as unknown as MailContent;
  const sender = await senderOf(ctx, content, user, mail.organization);
  const wording = await word(ctx, content, user, mail.organization, sender);
  return wording && { to: user.email, ...layOutMail(wording, sender) };
}
