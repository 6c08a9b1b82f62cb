export const preferenceCookies = {
  locale: 'postbode-locale',
  theme: 'postbode-theme',
  timeZone: 'postbode-zone',
  organization: 'postbode-organization',
} as const;

export const themes = ['system', 'light', 'dark'] as const;
export type Theme = (typeof themes)[number];

const YEAR_SECONDS = 365 * 24 * 60 * 60;

/** In a cookie, so that the server's first HTML is already right. */
export function savePreference(name: keyof typeof preferenceCookies, value: string): void {
  const pair = `${preferenceCookies[name]}=${encodeURIComponent(value)}`;
  document.cookie = `${pair}; Path=/; Max-Age=${YEAR_SECONDS}; SameSite=Lax`;
}
