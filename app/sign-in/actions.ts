'use server';

import { AuthError } from 'next-auth';
import { getLocale } from 'next-intl/server';
import { signIn } from '@/app/_server/auth';
import { appContext } from '@/app/_server/context';
import { runPublicAction } from '@/app/_server/run-action';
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

/** Answers the provider's URL. */
export async function startOidcAction(next: unknown): Promise<ActionResult<string>> {
  return runPublicAction(async () => {
    return String(await signIn('oidc', { redirect: false, redirectTo: returnPath(next) ?? '/' }));
  });
}

export async function redeemLinkAction(token: string, email: unknown): Promise<ActionResult<void>> {
  return runPublicAction(async () => {
    try {
      await signIn('link', { token, email, redirect: false, redirectTo: '/' });
    } catch (error) {
      // next-auth wraps what our own code threw.
      throw (error instanceof AuthError && error.cause?.err) || error;
    }
  });
}
