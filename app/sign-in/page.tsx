import { redirect } from 'next/navigation';
import type { ReactNode } from 'react';
import { appContext } from '@/app/_server/context';
import { currentActor } from '@/app/_server/current-actor';
import { queryOf, type QueryProps } from '@/app/_server/page-props';
import { returnPath } from '@/lib/identity/sign-in/return-path';
import { canSendMail } from '@/lib/notifications/can-send-mail';
import { SignInForm } from './sign-in-form';

export default async function SignInPage(props: QueryProps): Promise<ReactNode> {
  const ctx = appContext();
  const query = await queryOf(props);
  const next = returnPath(query.next);
  if (query.error === undefined && (await currentActor()) !== null) redirect(next ?? '/');

  // next-auth comes back here with the name of what went wrong.
  const oidcError = query.error === 'AccessDenied' ? 'denied' : 'failed';
  return (
    <SignInForm
      next={next}
      offersMail={await canSendMail(ctx)}
      offersOidc={ctx.config.oidc !== null}
      oidcError={query.error === undefined ? null : oidcError}
    />
  );
}
