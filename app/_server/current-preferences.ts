import { cookies, headers } from 'next/headers';
import { preferenceCookies } from '@/components/frame/preferences';
import { productOfPortalLinkPath } from '@/lib/values/paths';
import { isTheme, type Theme } from '@/lib/values/theme';
import { REQUESTED_PATH_HEADER } from './requested-path';

/** The page that was asked for, with its query. */
export async function requestedPage(): Promise<{ path: string; query: URLSearchParams }> {
  const requested = (await headers()).get(REQUESTED_PATH_HEADER) ?? '/';
  const [path = '/'] = requested.split('?');
  return { path, query: new URLSearchParams(requested.slice(path.length)) };
}

/** A portal link's own language and theme hold from its first page on, which then saves them. */
export async function currentPreference(name: 'locale' | 'theme'): Promise<string | undefined> {
  const { path, query } = await requestedPage();
  const ofLink = productOfPortalLinkPath(path) === undefined ? null : query.get(name);
  return ofLink ?? (await cookies()).get(preferenceCookies[name])?.value;
}

export async function currentTheme(): Promise<Theme> {
  const chosen = await currentPreference('theme');
  return isTheme(chosen) ? chosen : 'system';
}
