import {
  canonicalName,
  HEADER_NAME,
  HEADER_VALUE,
  isPrefixedHeader,
  isStandardWebhooksHeader,
  isSvixHeader,
  isTransportHeader,
  MAX_HEADER_NAME_LENGTH,
  type Product,
} from '@/lib/catalog';
import { Refusal } from '@/lib/values/refusal';

export const MAX_CUSTOM_HEADERS = 10;
/** Common servers refuse a request whose headers pass 8 KiB, and ours need room too. */
const MAX_TOTAL_LENGTH = 4096;

function refusal(
  reason: string,
  message: string,
  values: Record<string, string | number>,
): Refusal {
  return new Refusal('invalid_request', message, { field: 'headers', reason, values });
}

function isReserved(product: Product, name: string): boolean {
  const signatureNames = product.signatures.map(({ header }) => header);
  const ownNames = ['User-Agent', ...Object.keys(product.headers), ...signatureNames];
  return (
    ownNames.map(canonicalName).includes(canonicalName(name)) ||
    isPrefixedHeader(product.headerPrefix, name) ||
    isStandardWebhooksHeader(name) ||
    (product.svixApi && isSvixHeader(name)) ||
    isTransportHeader(name)
  );
}

/** A product may have taken a name since an endpoint's headers were saved, and then it wins. */
export function withoutReservedHeaders(
  product: Product,
  saved: Record<string, string>,
): Record<string, string> {
  return Object.fromEntries(Object.entries(saved).filter(([name]) => !isReserved(product, name)));
}

function checkHeader(product: Product, name: string, value: string): void {
  if (name.length > MAX_HEADER_NAME_LENGTH || !HEADER_NAME.test(name)) {
    // The name is not quoted: it may be a whole pasted line, value included.
    const message = `A header's name is up to ${MAX_HEADER_NAME_LENGTH} letters, digits and hyphens, such as X-Api-Key.`;
    throw refusal('header_name_invalid', message, { max: MAX_HEADER_NAME_LENGTH });
  }
  if (isReserved(product, name)) {
    const message = `The header ${name} is set automatically, and cannot be replaced.`;
    throw refusal('header_reserved', message, { name });
  }
  if (!HEADER_VALUE.test(value)) {
    const message = `The header ${name} needs a value of one line, in plain ASCII.`;
    throw refusal('header_value_invalid', message, { name });
  }
}

/** The headers as they are saved, trimmed. No refusal quotes a value. */
export function checkCustomHeaders(
  product: Product,
  headers: Record<string, string>,
): Record<string, string> {
  const entries = Object.entries(headers);
  if (entries.length > MAX_CUSTOM_HEADERS) {
    const message = `An endpoint can have up to ${MAX_CUSTOM_HEADERS} custom headers.`;
    throw refusal('too_many_headers', message, { max: MAX_CUSTOM_HEADERS });
  }

  const trimmed = entries.map(([name, value]) => [name.trim(), value.trim()] as const);
  const seen = new Set<string>();
  for (const [name, value] of trimmed) {
    checkHeader(product, name, value);
    if (seen.has(canonicalName(name))) {
      throw refusal('header_repeated', `The header ${name} is given twice.`, { name });
    }
    seen.add(canonicalName(name));
  }

  if (trimmed.flat().join('').length > MAX_TOTAL_LENGTH) {
    const message = `Custom headers can have up to ${MAX_TOTAL_LENGTH} characters together.`;
    throw refusal('headers_too_large', message, { max: MAX_TOTAL_LENGTH });
  }
  return Object.fromEntries(trimmed);
}
