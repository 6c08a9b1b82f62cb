// A product's own words in the viewer's language, or as its file has them if it has no translation.
import type { Noun, Product } from './product';

function own(words: Record<string, string> | undefined, key: string): string | undefined {
  return words !== undefined && Object.hasOwn(words, key) ? words[key] : undefined;
}

export function capitalize(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** As it stands within a sentence. */
export function nounOf(product: Product, locale: string): Noun {
  return product.translations.get(locale)?.noun ?? product.noun;
}

export function planName(product: Product, locale: string, plan: string): string {
  return own(product.translations.get(locale)?.plans, plan) ?? capitalize(plan);
}

export function typeDescription(product: Product, locale: string, type: string): string | null {
  const translated = own(product.translations.get(locale)?.descriptions, type);
  const known = product.eventTypes.get(type) ?? product.archivedTypes.get(type);
  return translated ?? known?.description ?? null;
}
