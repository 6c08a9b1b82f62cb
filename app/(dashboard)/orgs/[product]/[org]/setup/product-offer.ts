import { listedTypes } from '@/app/_server/type-manual';
import type { ListedType } from '@/components/catalog/type-groups';
import { MAX_BATCH_EVENTS, type ChatProduct } from '@/lib/destinations';
import { usualMode, usualSummaryMinutes } from '@/lib/endpoints';
import {
  nounOf,
  planName,
  signingFacts,
  type Noun,
  type Product,
  type SigningFacts,
} from '@/lib/catalog';
import type { EndpointMode, Environment } from '@/lib/values/vocabulary';

/** How much text the examples for the chat preview may add to a page. */
const PREVIEW_LENGTH = 20_000;

/** What a product offers its customers, in the viewer's language and fit to pass to the browser. */
export interface ProductOffer {
  name: string;
  noun: Noun;
  planNames: Record<string, string>;
  types: ListedType[];
  typesWithExample: string[];
  /** By type, as far as they are small. */
  previewExamples: Map<string, string>;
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
  const examples = [...product.eventTypes].flatMap(([type, { exampleJson }]) =>
    exampleJson === null ? [] : [[type, exampleJson] as const],
  );
  return {
    name,
    noun: nounOf(product, locale),
    planNames: Object.fromEntries(plans.map((plan) => [plan, planName(product, locale, plan)])),
    types: listedTypes(product, locale),
    typesWithExample: examples.map(([type]) => type),
    previewExamples: new Map(
      examples.filter(([, json]) => json.length * examples.length <= PREVIEW_LENGTH),
    ),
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
