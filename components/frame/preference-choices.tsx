'use client';

import { useLocale, useTranslations } from 'next-intl';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { MenuChoices, MenuSeparator } from '@/components/ui/menu';
import { locales, type Locale } from '@/lib/values/locale';
import { themes, type Theme } from '@/lib/values/theme';
import { savePreference } from './preferences';

/** Each in its own language, for someone who cannot read the current one. */
export const languageNames: Record<Locale, string> = {
  en: 'English',
  nl: 'Nederlands',
  de: 'Deutsch',
};

/** The language and theme switches, for inside a Menu. */
export function PreferenceChoices({ theme }: { theme: Theme }): ReactNode {
  const t = useTranslations('frame');
  const router = useRouter();

  function choose(name: 'locale' | 'theme', value: string): void {
    savePreference(name, value);
    router.refresh();
  }

  return (
    <>
      <MenuChoices
        label={t('language')}
        value={useLocale()}
        choices={locales.map((value) => ({
          value,
          label: <span lang={value}>{languageNames[value]}</span>,
        }))}
        onChange={(value) => choose('locale', value)}
      />
      <MenuSeparator />
      <MenuChoices
        label={t('theme')}
        value={theme}
        choices={themes.map((value) => ({ value, label: t(`themes.${value}`) }))}
        onChange={(value) => choose('theme', value)}
      />
    </>
  );
}
