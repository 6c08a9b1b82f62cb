import { getTranslations } from 'next-intl/server';
import { redirect } from 'next/navigation';
import type { ReactNode } from 'react';
import { auth } from '@/app/_server/auth';
import { appContext } from '@/app/_server/context';
import { currentActor } from '@/app/_server/current-actor';
import { queryOf, type QueryProps } from '@/app/_server/page-props';
import { failureReason } from '@/app/_server/sign-in-failure';
import { ButtonLink } from '@/components/ui/button';
import { returnPath } from '@/lib/identity/sign-in/return-path';
import { canSendMail } from '@/lib/notifications/can-send-mail';
import { withQuery } from '@/lib/values/with-query';
import { Intro } from './intro';
import { SignInForm } from './sign-in-form';

/** A portal visitor has no account here, so the form would send them nothing. */
async function PortalEnded({ next }: { next: string | null }): Promise<ReactNode> {
  const t = await getTranslations('signIn.portalEnded');
  return (
    <>
      <Intro title={t('title')}>{t('text')}</Intro>
      <ButtonLink href={withQuery('/sign-in', { account: 'own', next })} prefetch={false}>
        {t('ownAccount')}
      </ButtonLink>
    </>
  );
}

export default async function SignInPage(props: QueryProps): Promise<ReactNode> {
  const ctx = appContext();
  const query = await queryOf(props);
  const next = returnPath(query.next);
  if (query.error === undefined) {
    if ((await currentActor()) !== null) redirect(next ?? '/');
    if (query.account !== 'own' && (await auth())?.isPortal) return <PortalEnded next={next} />;
  }

  return (
    <SignInForm
      next={next}
      offersMail={await canSendMail(ctx)}
      offersOidc={ctx.config.oidc !== null}
      failure={query.error === undefined ? null : failureReason.parse(query.error)}
    />
  );
}
