// Sign-in by next-auth. Its cookie names a row of `sessions` and confers nothing by itself, so a
// change of role or a sign-out holds at the next request.
import NextAuth, { customFetch, type NextAuthConfig } from 'next-auth';
import type { Provider } from 'next-auth/providers';
import Credentials from 'next-auth/providers/credentials';
import type { NextRequest } from 'next/server';
import type { CookieKind } from '@/components/frame/preferences';
import type { OidcConfig } from '@/lib/config';
import type { Context } from '@/lib/context';
import {
  createProviderFetch,
  endSession,
  lifetimes,
  previewLink,
  redeemLink,
  returnPath,
  signInPath,
  signInWithOidc,
  spentLink,
  type Claims,
} from '@/lib/identity';
import { hashToken } from '@/lib/platform/encryption';
import { accountPrompt } from '@/lib/values/oidc-issuer';
import { SECOND } from '@/lib/values/time';
import { appContext } from './context';
import { sessionCookie, type PortalVisit } from './session-cookie';
import { explainFailure, type SignInFailure } from './sign-in-failure';

declare module 'next-auth' {
  interface User {
    sessionId: string;
    portal?: PortalVisit;
  }
  interface Session {
    sessionId?: string;
    portal?: PortalVisit;
  }
}

async function portalVisitOf(ctx: Context, token: string): Promise<PortalVisit | undefined> {
  const link = await previewLink(ctx, token);
  if (link?.kind !== 'portal') return undefined;
  return { productId: link.productId, returnUrl: link.returnUrl, tokenHash: hashToken(token) };
}

function linkProvider(ctx: Context): Provider {
  return Credentials({
    id: 'link',
    credentials: { token: {}, email: {} },
    async authorize(input) {
      const portal = await portalVisitOf(ctx, String(input.token));
      return { sessionId: await redeemLink(ctx, input), portal };
    },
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
  const { oidc } = ctx.config;
  const { name, secret, isSecure } = sessionCookie(ctx.config);

  return {
    secret,
    trustHost: true,
    useSecureCookies: isSecure,
    cookies: { sessionToken: { name } },
    session: { strategy: 'jwt', maxAge: lifetimes.userSession / SECOND },
    pages: { signIn: '/sign-in', error: '/sign-in' },
    providers: oidc === null ? [linkProvider(ctx)] : [linkProvider(ctx), oidcProvider(ctx, oidc)],
    callbacks: {
      async jwt({ token, user, trigger }) {
        if (trigger !== 'signIn') return token;
        // The new cookie takes the old one's place, after which no sign-out could end that session.
        await endCurrentSession();
        return { sub: user.sessionId, portal: user.portal };
      },
      session: ({ session, token }) => ({
        expires: session.expires,
        sessionId: token.sub,
        portal: token.portal,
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

/**
 * Signs in with a portal link, and refuses any other. So a partitioned cookie, the only kind that
 * reaches a frame on another site, never names a user's session.
 */
export async function signInToPortal(token: string, cookieKind: CookieKind): Promise<void> {
  const ctx = appContext();
  if ((await portalVisitOf(ctx, token)) === undefined) throw spentLink();

  const { name } = sessionCookie(ctx.config);
  const partitioned = { sameSite: 'none', secure: true, partitioned: true } as const;
  const options = cookieKind === 'partitioned' ? partitioned : {};
  const portalAuth = NextAuth({ ...authConfig(), cookies: { sessionToken: { name, options } } });
  await portalAuth.signIn('link', { token, redirect: false, redirectTo: '/' });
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
