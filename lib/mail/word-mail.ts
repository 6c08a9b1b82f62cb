import { createTranslator } from 'next-intl';
import type { Locale } from '@/lib/values/locale';
import type { InvitationMail, OperatorMail, OwnerMail } from '@/lib/notifications';
import type { MailWording } from './mail-layout';
import { deliveryPath, endpointPath, organizationPath } from '@/lib/values/paths';
import { nounOf, planName, type Product } from '@/lib/catalog';
import { DAY, MINUTE } from '@/lib/values/time';
import type { Row } from '@/lib/platform/database/database';
import { messages } from '@/messages';
import { lifetimes, type SignInLink } from '@/lib/identity';
import type { Missed } from '@/lib/recovery';

interface Setting {
  locale: Locale;
  organization: Row.Organization;
  product: Product;
}

const translatorFor = (locale: Locale) => createTranslator({ locale, messages: messages[locale] });

function utcMinute(isoTime: string): string {
  return `${isoTime.slice(0, 10)} ${isoTime.slice(11, 16)} UTC`;
}

export function wordSignInMail(locale: Locale, name: string, { url }: SignInLink): MailWording {
  const t = translatorFor(locale);
  return {
    locale,
    subject: t('mail.signIn.subject', { name }),
    paragraphs: [t('mail.signIn.text', { minutes: lifetimes.mailedLink / MINUTE })],
    link: { label: t('mail.signIn.link'), url },
    footer: t('mail.signIn.footer'),
  };
}

export function wordInvitation(
  setting: Setting,
  mail: InvitationMail,
  { url }: SignInLink,
): MailWording {
  const t = translatorFor(setting.locale);
  const names = { organization: setting.organization.name, product: setting.product.name };
  return {
    locale: setting.locale,
    subject: t('mail.invitation.subject', names),
    paragraphs: [
      t('mail.invitation.text', { ...names, invitedBy: mail.invitedBy }),
      t('mail.invitation.validity', { days: lifetimes.invitationLink / DAY }),
    ],
    link: { label: t('mail.invitation.link'), url },
    footer: t('mail.invitation.footer'),
  };
}

export function wordOperatorMail(
  locale: Locale,
  mail: OperatorMail,
  publicUrl: string,
): MailWording {
  const t = translatorFor(locale);
  const facts = { host: mail.host, time: utcMinute(mail.since), reason: mail.proxyFault ?? '' };
  const topic = mail.proxyFault ? 'mail.proxyDown' : 'mail.networkDown';
  return {
    locale,
    subject: t(`${topic}.subject`, facts),
    paragraphs: [t(`${topic}.text`, facts), t(`${topic}.effect`), t(`${topic}.advice`)],
    link: { label: t('mail.networkDown.link'), url: `${publicUrl}/overview` },
    footer: t('mail.footer.installation'),
  };
}

interface OwnerMailOptions {
  reader: 'owner' | 'operator';
  publicUrl: string;
  missed?: Missed | null;
}

export function wordOwnerMail(
  { locale, organization, product }: Setting,
  mail: OwnerMail,
  { reader, publicUrl, missed }: OwnerMailOptions,
): MailWording {
  const t = translatorFor(locale);
  const names = {
    organization: organization.name,
    product: product.name,
    noun: nounOf(product, locale).plural,
  };
  const footer = t(`mail.footer.${reader}`, names);

  if (mail.kind === 'quota_exceeded') {
    const plan = planName(product, locale, mail.plan);
    return {
      locale,
      subject: t('mail.quota.subject', names),
      paragraphs: [
        t('mail.quota.text', { ...names, plan, limit: mail.limit, time: utcMinute(mail.at) }),
        t('mail.quota.advice', names),
      ],
      link: {
        label: t('mail.openSetup'),
        url: publicUrl + organizationPath(organization, 'setup'),
      },
      footer,
    };
  }

  if (mail.kind === 'reader_stopped' || mail.kind === 'unread_expired') {
    const time = 'since' in mail ? utcMinute(mail.since) : '';
    const facts = { ...names, time, id: mail.endpointId, days: product.retentionDays };
    const url = publicUrl + endpointPath(organization, mail.endpointId);
    return {
      locale,
      subject: t(`polling.${mail.kind}.subject`, facts),
      paragraphs: [t(`polling.${mail.kind}.text`, facts), t(`polling.${mail.kind}.advice`, facts)],
      link: { label: t('mail.openSetup'), url },
      footer,
    };
  }

  const facts = { ...names, origin: mail.origin };
  if (mail.kind === 'certificate_expiring') {
    const text = t('security.expiring.text', { ...facts, time: utcMinute(mail.expiresAt) });
    const url = publicUrl + endpointPath(organization, mail.endpointId);
    return {
      locale,
      subject: t('security.expiring.subject', facts),
      paragraphs: [text, t('security.expiring.advice')],
      link: { label: t('mail.openSetup'), url },
      footer,
    };
  }

  const cause = t('mail.cause', {
    cause: t(`causes.${mail.cause}`, {
      status: String(mail.status),
      seconds: product.timeoutSeconds,
    }),
  });
  const findings = [cause];
  if (missed && missed.count > 0) {
    const loss = { count: missed.count, more: missed.isCapped ? '+' : '' };
    const time = utcMinute(missed.since.toISOString());
    findings.push(t('mail.missed', { ...loss, time, ...nounOf(product, locale) }));
  }
  if (mail.kind === 'delivery_failed') {
    return {
      locale,
      subject: t('mail.failed.subject', facts),
      paragraphs: [t('mail.failed.text', facts), ...findings, t('mail.failed.advice')],
      link: { label: t('mail.failed.link'), url: publicUrl + deliveryPath(mail.deliveryId) },
      footer,
    };
  }
  return {
    locale,
    subject: t('mail.paused.subject', facts),
    paragraphs: [
      t('mail.paused.text', { ...facts, time: utcMinute(mail.failingSince) }),
      ...findings,
      t('mail.paused.advice', names),
    ],
    link: {
      label: t('mail.openSetup'),
      url: publicUrl + endpointPath(organization, mail.endpointId),
    },
    footer,
  };
}
