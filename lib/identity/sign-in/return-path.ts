import { withQuery } from '@/lib/values/with-query';

const MAX_LENGTH = 2000;
const OWN_ORIGIN = 'https://dashboard.invalid';

/** The page to open after signing in, if `text` is a path of this dashboard and of no other site. */
export function returnPath(text: unknown): string | null {
  if (typeof text !== 'string' || !text.startsWith('/') || text.length > MAX_LENGTH) return null;
  if (!URL.canParse(text, OWN_ORIGIN)) return null;

  const url = new URL(text, OWN_ORIGIN);
  // `/.//host` is a path of ours, but becomes `//host` once its dots are resolved.
  if (url.origin !== OWN_ORIGIN || /^\/(\/|sign-in|api\/)/.test(url.pathname)) return null;

  const path = url.pathname + url.search + url.hash;
  return path === '/' ? null : path;
}

export function signInPath(next: unknown, error?: string): string {
  return withQuery('/sign-in', { error, next: returnPath(next) });
}
