import { NextResponse, type NextRequest } from 'next/server';
import { appContext } from '@/app/_server/context';
import { frameAncestors } from '@/app/_server/framing';
import { REQUESTED_PATH_HEADER } from '@/app/_server/requested-path';
import type { Products } from '@/lib/catalog';

function logoOrigins(products: Products): string[] {
  const urls = [...products.values()].map(({ brand }) => brand.logo ?? '');
  return urls.filter((url) => /^https:/i.test(url)).map((url) => new URL(url).origin);
}

function contentRules(nonce: string, products: Products): string[] {
  return [
    "default-src 'self'",
    `script-src 'nonce-${nonce}' 'strict-dynamic'`,
    `style-src 'self' 'nonce-${nonce}'`,
    ["img-src 'self' data:", ...logoOrigins(products)].join(' '),
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
  ];
}

export async function proxy(request: NextRequest): Promise<NextResponse> {
  const ctx = appContext();
  const ancestors = await frameAncestors(ctx, request);
  const frameRule = `frame-ancestors ${ancestors.join(' ') || "'none'"}`;
  const policy = [...contentRules(btoa(crypto.randomUUID()), ctx.products), frameRule].join('; ');

  // Next takes the nonce for its own scripts from the request's copy of the policy.
  const headers = new Headers(request.headers);
  headers.set('Content-Security-Policy', policy);
  headers.set(REQUESTED_PATH_HEADER, request.nextUrl.pathname + request.nextUrl.search);

  const response = NextResponse.next({ request: { headers } });
  // Next's development tools need eval and inline styles.
  const isProduction = process.env.NODE_ENV === 'production';
  response.headers.set('Content-Security-Policy', isProduction ? policy : frameRule);
  if (ancestors.length === 0) response.headers.set('X-Frame-Options', 'DENY');
  if (request.headers.get('x-forwarded-proto') === 'https') {
    response.headers.set('Strict-Transport-Security', 'max-age=31536000');
  }
  return response;
}

// A logo has a policy of its own, which lets an SVG file keep its styles.
export const config = { matcher: '/((?!_next/static/|brand/logos/[^/]+$).*)' };
