import { getRequestConfig } from 'next-intl/server';
import { cookies, headers } from 'next/headers';
import { preferenceCookies } from '@/components/frame/preferences';
import { isLocale, preferredLocale } from '@/lib/values/locale';
import { messages } from '@/messages';
import { currentPreference } from './current-preferences';

function knownTimeZone(timeZone = 'UTC'): string {
  try {
    return new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone;
  } catch {
    return 'UTC';
  }
}

export default getRequestConfig(async () => {
  const jar = await cookies();
  const chosen = await currentPreference('locale');
  const locale = isLocale(chosen)
    ? chosen
    : preferredLocale((await headers()).get('accept-language') ?? '');

  return {
    locale,
    messages: messages[locale],
    timeZone: knownTimeZone(jar.get(preferenceCookies.timeZone)?.value),
    now: new Date(),
  };
});
