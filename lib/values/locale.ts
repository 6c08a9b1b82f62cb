export const locales = ['en', 'nl', 'de'] as const;
export type Locale = (typeof locales)[number];

export const defaultLocale: Locale = 'en';

export function isLocale(text: unknown): text is Locale {
  return locales.some((locale) => locale === text);
}

/** Of our languages, the one that an Accept-Language header ranks highest. */
export function preferredLocale(acceptLanguage: string): Locale {
  const wishes = acceptLanguage.split(',').map((wish) => {
    const [tag = '', weight = '1'] = wish.toLowerCase().replaceAll(' ', '').split(';q=');
    return { language: tag.split('-')[0], weight: Number(weight) };
  });
  const ranked = wishes.filter(({ weight }) => weight > 0).sort((a, b) => b.weight - a.weight);
  return ranked.map(({ language }) => language).find(isLocale) ?? defaultLocale;
}
