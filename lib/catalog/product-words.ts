// A product's own words in the viewer's language, or as its file has them if it has no translation.
import { Refusal } from '@/lib/values/refusal';
import type { Noun, Product } from './product';

const TYPES_NAMED = 20;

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

/** The names of the types, or of the first of them where there are too many for a sentence. */
export function listTypes({ eventTypes }: Product): string {
  const named = [...eventTypes.keys()].slice(0, TYPES_NAMED).join(', ');
  const others = eventTypes.size - TYPES_NAMED;
  return others > 0 ? `${named} and ${others} more` : named;
}

export function unknownType(product: Product, type: string, field: string): Refusal {
  const message = product.archivedTypes.has(type)
    ? `The event type ${type} is archived.`
    : `${product.name} has no such event type. It has: ${listTypes(product)}.`;
  return new Refusal('unknown_type', message, { field });
}
