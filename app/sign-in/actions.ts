'use server';

import { getLocale } from 'next-intl/server';
import { signIn, startOidc } from '@/app/_server/auth';
import { appContext } from '@/app/_server/context';
import { runPublicAction } from '@/app/_server/run-action';
import { unwrapAuthError } from '@/app/_server/sign-in-failure';
import type { ActionResult } from '@/components/data/action-result';
import { returnPath } from '@/lib/identity/sign-in/return-path';
import { requestSignInMail } from '@/lib/identity/sign-in/request-sign-in-mail';

export async function requestLinkAction(
  email: unknown,
  next: unknown,
): Promise<ActionResult<void>> {
  const locale = await getLocale();
  return runPublicAction(() => requestSignInMail(appContext(), { email, locale, next }));
}

/** Answers the URL to go to. */
export async function startOidcAction(
  next: unknown,
  choosesAccount: boolean,
): Promise<ActionResult<string>> {
  return runPublicAction(() => startOidc(returnPath(next), choosesAccount));
}

export async function redeemLinkAction(token: string, email: unknown): Promise<ActionResult<void>> {
  return runPublicAction(async () => {
    try {
      await signIn('link', { token, email, redirect: false, redirectTo: '/' });
    } catch (error) {
      throw unwrapAuthError(error);
    }
  });
}
