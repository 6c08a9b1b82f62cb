import { MAX_BATCH_EVENTS } from '@/lib/destinations/batching';
import type { ChatProduct } from '@/lib/destinations/chat/card';
import { usualMode, usualSummaryMinutes } from '@/lib/endpoints/endpoint-settings';
import type { Noun, Product } from '@/lib/catalog/product';
import { nounOf, planName, typeDescription } from '@/lib/catalog/product-words';
import { signingFacts, type SigningFacts } from '@/lib/catalog/signing-facts';
import type { EndpointMode, Environment } from '@/lib/values/vocabulary';

export interface OfferedType {
  name: string;
  description: string | null;
  exampleJson: string | null;
}

/** What a product offers its customers, in the viewer's language and fit to pass to the browser. */
export interface ProductOffer {
  name: string;
  noun: Noun;
  planNames: Record<string, string>;
  types: OfferedType[];
  environments: readonly Environment[];
  modes: readonly EndpointMode[];
  usualMode: { json: EndpointMode; chat: EndpointMode };
  summaryMinutes: readonly number[];
  usualSummaryMinutes: number | null;
  batchSize: number;
  timeoutSeconds: number;
  retentionDays: number;
  signing: SigningFacts;
  /** Untranslated, as chat messages are. */
  chat: ChatProduct;
}

export function productOffer(product: Product, locale: string): ProductOffer {
  const { name, noun, referenceFields } = product;
  const plans = [...product.plans.keys()];
  return {
    name,
    noun: nounOf(product, locale),
    planNames: Object.fromEntries(plans.map((plan) => [plan, planName(product, locale, plan)])),
    types: [...product.eventTypes].map(([type, { exampleJson }]) => ({
      name: type,
      description: typeDescription(product, locale, type),
      exampleJson,
    })),
    environments: product.environments,
    modes: product.modes,
    usualMode: {
      json: usualMode(product, 'json') ?? 'event',
      chat: usualMode(product, 'slack') ?? 'event',
    },
    summaryMinutes: product.summaryMinutes,
    usualSummaryMinutes: usualSummaryMinutes(product) ?? null,
    batchSize: MAX_BATCH_EVENTS,
    timeoutSeconds: product.timeoutSeconds,
    retentionDays: product.retentionDays,
    signing: signingFacts(product),
    chat: { name, noun, referenceFields },
  };
}
