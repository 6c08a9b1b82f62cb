// Sign-in by next-auth. Its cookie names a row of `sessions` and confers nothing by itself, so a
// change of role or a sign-out holds at the next request.
import NextAuth, { customFetch, type NextAuthConfig } from 'next-auth';
import type { Provider } from 'next-auth/providers';
import Credentials from 'next-auth/providers/credentials';
import type { NextRequest } from 'next/server';
import type { OidcConfig } from '@/lib/config';
import type { Context } from '@/lib/context';
import { endSession } from '@/lib/identity/sign-in/end-session';
import { findSessionActor } from '@/lib/identity/sign-in/find-session-actor';
import { lifetimes } from '@/lib/identity/sign-in/lifetimes';
import { createProviderFetch } from '@/lib/identity/sign-in/oidc-provider';
import { redeemLink } from '@/lib/identity/sign-in/redeem-link';
import { returnPath, signInPath } from '@/lib/identity/sign-in/return-path';
import { signInWithOidc, type Claims } from '@/lib/identity/sign-in/sign-in-with-oidc';
import { deriveKey } from '@/lib/platform/encryption';
import { accountPrompt } from '@/lib/values/oidc-issuer';
import { SECOND } from '@/lib/values/time';
import { appContext } from './context';
import { explainFailure, type SignInFailure } from './sign-in-failure';

declare module 'next-auth' {
  interface User {
    sessionId: string;
  }
  interface Session {
    sessionId?: string;
    /** Kept in the cookie, as it is needed once the session's row is gone. */
    isPortal: boolean;
  }
}

function linkProvider(ctx: Context): Provider {
  return Credentials({
    id: 'link',
    credentials: { token: {}, email: {} },
    authorize: async (input) => ({ sessionId: await redeemLink(ctx, input) }),
  });
}

/** next-auth has checked the token, but hands over only userinfo's claims when it fetches those. */
function claimsOf(idToken = ''): Claims {
  const [, payload = ''] = idToken.split('.');
  return JSON.parse(Buffer.from(payload, 'base64url').toString()) as Claims;
}

function oidcProvider(ctx: Context, { issuer, clientId, clientSecret }: OidcConfig): Provider {
  return {
    id: 'oidc',
    name: 'OIDC',
    type: 'oidc',
    issuer,
    clientId,
    clientSecret,
    checks: ['pkce', 'state', 'nonce'],
    // This makes next-auth fetch userinfo too.
    idToken: false,
    [customFetch]: createProviderFetch(),
    async profile(userinfo: Claims, tokens) {
      const idToken = claimsOf(tokens.id_token);
      return { sessionId: await signInWithOidc(ctx, { idToken, userinfo }) };
    },
  };
}

function authConfig(): NextAuthConfig {
  const ctx = appContext();
  const { oidc, publicUrl, secret } = ctx.config;
  const secure = publicUrl.startsWith('https:');

  return {
    secret: deriveKey(secret, 'session cookie').toString('base64'),
    trustHost: true,
    useSecureCookies: secure,
    cookies: {
      sessionToken: { name: `${secure ? '__Host-' : ''}postbode-session` },
    },
    session: { strategy: 'jwt', maxAge: lifetimes.userSession / SECOND },
    pages: { signIn: '/sign-in', error: '/sign-in' },
    providers: oidc === null ? [linkProvider(ctx)] : [linkProvider(ctx), oidcProvider(ctx, oidc)],
    callbacks: {
      async jwt({ token, user, trigger }) {
        if (trigger !== 'signIn') return token;
        // The new cookie takes the old one's place, after which no sign-out could end that session.
        await endCurrentSession();
        const actor = await findSessionActor(ctx, user.sessionId);
        return { sub: user.sessionId, isPortal: actor?.kind === 'portal' };
      },
      session: ({ session, token }) => ({
        expires: session.expires,
        sessionId: token.sub,
        isPortal: token.isPortal === true,
      }),
    },
    events: {
      async signOut(message) {
        if ('token' in message && message.token?.sub) await endSession(ctx, message.token.sub);
      },
    },
    logger: {
      error: (error) => logFailure(explainFailure(error)),
      warn: (code) => ctx.log.warn({ code }, 'next-auth gave a warning'),
    },
  };
}

function logFailure({ reason, detail }: SignInFailure): void {
  appContext().log.warn({ reason, detail }, 'Signing in or out failed');
}

export const { auth, signIn, signOut } = NextAuth(authConfig);

/** Throws if the session could not be ended, where next-auth's `signOut` would only log it. */
export async function endCurrentSession(): Promise<void> {
  const sessionId = (await auth())?.sessionId;
  if (sessionId !== undefined) await endSession(appContext(), sessionId);
}

interface WatchedAuth extends ReturnType<typeof NextAuth> {
  /** The sign-in page with the reason and the wanted page, or null if nothing has failed. */
  failurePath(): string | null;
}

/** next-auth for one request. It tells only its logger why something failed, so this listens there. */
function watchedAuth(query?: URLSearchParams): WatchedAuth {
  const config = authConfig();
  let failure: SignInFailure | undefined;
  let wanted: string | null = null;

  function error(thrown: Error): void {
    failure = explainFailure(thrown, query);
    logFailure(failure);
  }

  // next-auth asks this about the wanted page before it does anything else.
  function redirect({ url, baseUrl }: { url: string; baseUrl: string }): string {
    wanted = returnPath(url.startsWith(baseUrl) ? url.slice(baseUrl.length) : url);
    return baseUrl + (wanted ?? '/');
  }

  const callbacks = { ...config.callbacks, redirect };
  return {
    ...NextAuth({ ...config, callbacks, logger: { ...config.logger, error } }),
    failurePath: () => (failure === undefined ? null : signInPath(wanted, failure.reason)),
  };
}

/** Answers where to send the browser: to the provider, or to the sign-in page with the reason. */
export async function startOidc(next: string | null, choosesAccount: boolean): Promise<string> {
  const { oidc } = appContext().config;
  if (oidc === null) return signInPath(next);

  const watched = watchedAuth();
  const options = { redirect: false, redirectTo: next ?? '/' } as const;
  const prompt = choosesAccount ? { prompt: accountPrompt(oidc.issuer) } : undefined;
  const url = String(await watched.signIn('oidc', options, prompt));
  return watched.failurePath() ?? url;
}

/** Serves `/api/auth`. A failure leads to the sign-in page, with its reason and the wanted page. */
export async function handleAuthRequest(request: NextRequest): Promise<Response> {
  const { pathname, searchParams } = request.nextUrl;
  const watched = watchedAuth(searchParams);
  const response = await watched.handlers[request.method === 'POST' ? 'POST' : 'GET'](request);
  const failurePath = watched.failurePath();
  if (failurePath === null) return response;

  if (pathname.endsWith('/signout')) {
    return new Response('The session could not be ended. Try again.', { status: 503 });
  }
  if (!pathname.endsWith('/oidc')) return response;
  return Response.redirect(appContext().config.publicUrl + failurePath);
}
