// Who may show a page in a frame: a product's `embedOrigins`, and only for its portal sessions.
import { getToken } from 'next-auth/jwt';
import type { NextRequest } from 'next/server';
import type { Context } from '@/lib/context';
import { productOfPortalLinkPath } from '@/lib/values/paths';
import { sessionCookie } from './session-cookie';

/** Otherwise the sign-in page tells whoever has a portal session's cookie that it has ended. */
export function asksForSignInForm(query: URLSearchParams): boolean {
  return query.has('error') || query.has('account');
}

async function portalProductOf(ctx: Context, request: NextRequest): Promise<string | undefined> {
  const { pathname, searchParams } = request.nextUrl;
  // The pages on which someone signs in as a user.
  if (pathname === '/sign-in' && asksForSignInForm(searchParams)) return undefined;
  if (pathname.startsWith('/sign-in/')) return productOfPortalLinkPath(pathname);

  const { name, secret } = sessionCookie(ctx.config);
  const req = { headers: { cookie: request.headers.get('cookie') ?? '' } };
  return (await getToken({ req, secret, cookieName: name }))?.portal?.productId;
}

export async function frameAncestors(
  ctx: Context,
  request: NextRequest,
): Promise<readonly string[]> {
  const productId = await portalProductOf(ctx, request);
  return ctx.products.get(productId ?? '')?.embedOrigins ?? [];
}
