// Owns the products: their files, event types, plans and schemas, and which version of them is in
// force. A faulty file is refused with its name and field, and no other feature knows a product by
// name.
export type { Brand } from './brand';
export { findAnnotations } from './data-schema';
export { findTypeFaults, typeToPublish, wordFault } from './event-type';
export { typesFromOpenapi } from './from-openapi';
export {
  canonicalName,
  HEADER_NAME,
  HEADER_VALUE,
  isPrefixedHeader,
  isStandardWebhooksHeader,
  isSvixHeader,
  isTransportHeader,
  MAX_HEADER_NAME_LENGTH,
} from './header-names';
export { loadProducts } from './load-products';
export { logoImage, readLogoInto } from './logo';
export {
  eventTypeEntry,
  productFileJsonSchema,
  wireName,
  type EventTypeEntry,
} from './product-file';
export {
  capitalize,
  firstTypes,
  listTypes,
  nounOf,
  planName,
  typeDescription,
  typesInHistory,
} from './product-words';
export { productById, type EventType, type Noun, type Product, type Products } from './product';
export { sampleCommand } from './sample-command';
export { selfContained } from './schema-parts';
export { readingOf, signingFacts, type SigningFacts } from './signing-facts';
export { readSnippets, type Snippets, type SnippetsFor } from './snippets';
export { changeCatalog, followCatalog, holdCatalog, refreshCatalog } from './stored-catalog';
export { typeFields, type TypeField } from './type-fields';
export {
  BASE64,
  HTTPS_PORT,
  STANDARD_SECRET_PREFIX,
  type Ports,
  type SignatureScheme,
} from './wire-format';
export { fillTemplate, parseTemplate, type TemplatePart } from './wire-template';
