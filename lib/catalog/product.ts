import { alertProduct } from './alert-product';
import type { BrandMembers } from './brand';
import type { EndpointMode, Environment } from '@/lib/values/vocabulary';
import { ALERT_PRODUCT_ID } from '@/lib/values/alerts';
import type { WireFormat } from './wire-format';

export interface Noun {
  singular: string;
  plural: string;
}

export interface EventType {
  description: string;
  group: string | null;
  deprecated: boolean;
  /** As it was written, so it may refer to the product's `$defs`. */
  schema: Record<string, unknown> | null;
  /** The members of `data` that may leave, by name or dotted path. Null lets all pass. */
  fields: ReadonlySet<string> | null;
  /** Names the first way in which `data` breaks the type's schema, quoting none of its values. */
  findFault: (data: Record<string, unknown>) => string | null;
  /** Minified JSON, with its digits and order as in the file. */
  exampleJson: string | null;
  metadata: Record<string, unknown> | null;
  /** The entry as it came through the API. Null for a type of the file. */
  addedJson: string | null;
}

export interface ProductTranslation {
  noun?: Noun;
  plans?: Record<string, string>;
  descriptions?: Record<string, string>;
}

/** A checked product file. Look-ups by a name from outside are Maps, which inherit no keys. */
export interface Product extends WireFormat, BrandMembers {
  id: string;
  name: string;
  headerPrefix: string;
  secretPrefix: string;
  environments: readonly Environment[];
  modes: readonly EndpointMode[];
  noun: Noun;
  translations: ReadonlyMap<string, ProductTranslation>;
  batchTypeField: string | null;
  batchIdField: string | null;
  summaryMinutes: readonly number[];
  referenceFields: readonly string[];
  timeoutSeconds: number;
  retryDelaysSeconds: readonly number[];
  pauseAfterSeconds: number | null;
  backlogLimit: number | null;
  /** Events an hour; null for no limit. */
  plans: ReadonlyMap<string, number | null>;
  retentionDays: number;
  publicCatalog: boolean;
  $defs: Readonly<Record<string, unknown>>;
  /** Those of the file, and then those that were added through the API. */
  eventTypes: ReadonlyMap<string, EventType>;
  /** Added types that were deleted. None can be published, but history and endpoints name them. */
  archivedTypes: ReadonlyMap<string, EventType>;
  /** The file without its white space, and a hash of that. */
  source: { json: string; digest: string };
}

export type Products = ReadonlyMap<string, Product>;

/** For ids read from the database, which always name a product that is in force. */
export function productById(products: Products, id: string): Product {
  const product = id === ALERT_PRODUCT_ID ? alertProduct() : products.get(id);
  if (product === undefined) throw new Error(`The product "${id}" has no product file.`);
  return product;
}
