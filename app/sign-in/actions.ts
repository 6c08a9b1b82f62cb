'use server';

import { getLocale } from 'next-intl/server';
import { signIn, signInToPortal, startOidc } from '@/app/_server/auth';
import { appContext } from '@/app/_server/context';
import { runPublicAction } from '@/app/_server/run-action';
import { unwrapAuthError } from '@/app/_server/sign-in-failure';
import type { ActionResult } from '@/components/data/action-result';
import type { CookieKind } from '@/components/frame/preferences';
import { requestSignInMail, returnPath } from '@/lib/identity';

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

function runSignIn(work: () => Promise<unknown>): Promise<ActionResult<void>> {
  return runPublicAction(async () => {
    try {
      await work();
    } catch (error) {
      throw unwrapAuthError(error);
    }
  });
}

export async function redeemLinkAction(token: string, email: unknown): Promise<ActionResult<void>> {
  return runSignIn(() => signIn('link', { token, email, redirect: false, redirectTo: '/' }));
}

export async function openPortalAction(
  token: string,
  cookieKind: CookieKind,
): Promise<ActionResult<void>> {
  return runSignIn(() => signInToPortal(token, cookieKind));
}
