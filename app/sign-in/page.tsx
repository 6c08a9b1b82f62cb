import { getTranslations } from 'next-intl/server';
import { redirect } from 'next/navigation';
import type { ReactNode } from 'react';
import { auth } from '@/app/_server/auth';
import { appContext } from '@/app/_server/context';
import { currentActor } from '@/app/_server/current-actor';
import { asksForSignInForm } from '@/app/_server/framing';
import { queryOf, type QueryProps } from '@/app/_server/page-props';
import { failureReason } from '@/app/_server/sign-in-failure';
import { ButtonLink } from '@/components/ui/button';
import { returnPath } from '@/lib/identity';
import { canSendMail } from '@/lib/notifications';
import { withQuery } from '@/lib/values/with-query';
import { PortalEnded } from '@/components/frame/portal-ended';
import { SignInForm } from './sign-in-form';

async function SessionEnded({ next }: { next: string | null }): Promise<ReactNode> {
  const t = await getTranslations('signIn.portalEnded');
  const href = withQuery('/sign-in', { account: 'own', next });
  return (
    <>
      <PortalEnded what="session" />
      <ButtonLink href={href} prefetch={false} className="framed:hidden">
        {t('ownAccount')}
      </ButtonLink>
    </>
  );
}

export default async function SignInPage(props: QueryProps): Promise<ReactNode> {
  const ctx = appContext();
  const query = await queryOf(props);
  const next = returnPath(query.next);
  if (query.error === undefined && (await currentActor()) !== null) redirect(next ?? '/');
  const hadPortalSession = (await auth())?.portal !== undefined;
  if (hadPortalSession && !asksForSignInForm(new URLSearchParams(query))) {
    return <SessionEnded next={next} />;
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
