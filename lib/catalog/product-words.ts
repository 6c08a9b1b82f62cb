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

/** Descriptions are shown as text, so of a Markdown link only its words are kept. */
export function withoutLinks(text: string): string {
  return text.replace(/\[([^[\]]*)\]\([^()]*\)/g, '$1');
}

/** The types that events in the history can have. */
export function typesInHistory({ eventTypes, archivedTypes }: Product): string[] {
  return [...eventTypes.keys(), ...archivedTypes.keys()];
}

/** As many of the types as a sentence can name. */
export function firstTypes({ eventTypes }: Product): string[] {
  return [...eventTypes.keys()].slice(0, TYPES_NAMED);
}

export function listTypes(product: Product): string {
  const named = firstTypes(product).join(', ') || 'undeclared types';
  const others = product.eventTypes.size - TYPES_NAMED;
  return others > 0 ? `${named} and ${others} more` : named;
}

export function unknownType(product: Product, type: string, field: string): Refusal {
  const message = product.archivedTypes.has(type)
    ? `The event type ${type} is archived.`
    : `${product.name} has no such event type. It has: ${listTypes(product)}.`;
  return new Refusal('unknown_type', message, { field });
}
