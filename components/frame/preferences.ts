export const preferenceCookies = {
  locale: 'postbode-locale',
  theme: 'postbode-theme',
  timeZone: 'postbode-zone',
  organization: 'postbode-organization',
} as const;

const YEAR_SECONDS = 365 * 24 * 60 * 60;

/** In a frame on another site, a browser takes only a cookie that is kept apart for that site. */
const cookieKinds = { plain: 'SameSite=Lax', partitioned: 'SameSite=None; Secure; Partitioned' };

export type CookieKind = keyof typeof cookieKinds;

/** The kind of cookie that the browser keeps for this page. Null if it keeps none. */
export function findCookieKind(): CookieKind | null {
  for (const kind of ['plain', 'partitioned'] as const) {
    // Other tabs try at the same time, and must not remove this one's cookie.
    const pair = `try-${crypto.getRandomValues(new Uint32Array(1)).join('')}=1`;
    document.cookie = `${pair}; Path=/; Max-Age=10; ${cookieKinds[kind]}`;
    const isKept = document.cookie.includes(pair);
    document.cookie = `${pair}; Path=/; Max-Age=0; ${cookieKinds[kind]}`;
    if (isKept) return kind;
  }
  return null;
}

/** In a cookie, so that the server's first HTML is already right. */
export function savePreference(name: keyof typeof preferenceCookies, value: string): void {
  const pair = `${preferenceCookies[name]}=${encodeURIComponent(value)}`;
  const kind = findCookieKind() ?? 'plain';
  document.cookie = `${pair}; Path=/; Max-Age=${YEAR_SECONDS}; ${cookieKinds[kind]}`;
}
