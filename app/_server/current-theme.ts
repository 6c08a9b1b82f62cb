import { cookies } from 'next/headers';
import { preferenceCookies, themes, type Theme } from '@/components/frame/preferences';

export async function currentTheme(): Promise<Theme> {
  const chosen = (await cookies()).get(preferenceCookies.theme)?.value;
  return themes.find((theme) => theme === chosen) ?? 'system';
}
