import NextAuth, { type NextAuthConfig } from 'next-auth';
import type { Provider } from 'next-auth/providers';
import Credentials from 'next-auth/providers/credentials';
import type { OidcConfig } from '@/lib/config';
import { SECOND } from '@/lib/values/time';
import { deriveKey } from '@/lib/platform/encryption';
import type { Context } from '@/lib/context';
import { endSession } from '@/lib/identity/sign-in/end-session';
import { lifetimes } from '@/lib/identity/sign-in/lifetimes';
import { redeemLink } from '@/lib/identity/sign-in/redeem-link';
import { signInWithOidc } from '@/lib/identity/sign-in/sign-in-with-oidc';
import { appContext } from './context';

declare module 'next-auth' {
  interface User {
    /** A row of `sessions`, or null for someone who is not let in. */
    sessionId: string | null;
  }
  interface Session {
    sessionId?: string;
  }
}

function linkProvider(ctx: Context): Provider {
  return Credentials({
    id: 'link',
    credentials: { token: {}, email: {} },
    authorize: async (input) => ({ sessionId: await redeemLink(ctx, input) }),
  });
}

function oidcProvider(ctx: Context, oidc: OidcConfig): Provider {
  return {
    ...oidc,
    id: 'oidc',
    name: 'OIDC',
    type: 'oidc',
    checks: ['pkce', 'state', 'nonce'],
    // A provider need not put the address in its ID token, so ask its userinfo endpoint.
    idToken: false,
    profile: async (claims: unknown) => ({ sessionId: await signInWithOidc(ctx, claims) }),
  };
}

/** The cookie names a session and nothing more, so roles and sign-outs hold at the next request. */
function authConfig(): NextAuthConfig {
  const ctx = appContext();
  const { oidc, publicUrl, secret } = ctx.config;
  const secure = publicUrl.startsWith('https:');

  return {
    secret: deriveKey(secret, 'session cookie').toString('base64'),
    trustHost: true,
    useSecureCookies: secure,
    cookies: { sessionToken: { name: `${secure ? '__Host-' : ''}postbode-session` } },
    session: { strategy: 'jwt', maxAge: lifetimes.userSession / SECOND },
    pages: { signIn: '/sign-in', error: '/sign-in' },
    providers: oidc === null ? [linkProvider(ctx)] : [linkProvider(ctx), oidcProvider(ctx, oidc)],
    callbacks: {
      signIn: ({ user }) => user.sessionId !== null,
      jwt: ({ token, user, trigger }) =>
        trigger === 'signIn' ? { sub: user.sessionId ?? undefined } : token,
      session: ({ session, token }) => ({ expires: session.expires, sessionId: token.sub }),
    },
    events: {
      async signOut(message) {
        if ('token' in message && message.token?.sub) await endSession(ctx, message.token.sub);
      },
    },
    logger: {
      error: (err) => ctx.log.warn({ err }, 'A sign-in failed'),
      warn: (code) => ctx.log.warn({ code }, 'next-auth gave a warning'),
    },
  };
}

export const { auth, handlers, signIn, signOut } = NextAuth(authConfig);
