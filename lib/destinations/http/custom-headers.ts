import type { Product } from '@/lib/catalog/product';
import { Refusal } from '@/lib/values/refusal';

export const MAX_CUSTOM_HEADERS = 10;
const MAX_NAME_LENGTH = 64;
/** Common servers refuse a request whose headers pass 8 KiB, and ours need room too. */
const MAX_TOTAL_LENGTH = 4096;

const HEADER_NAME = /^[A-Za-z0-9][A-Za-z0-9_.-]*$/;
const HEADER_VALUE = /^[ -~]+$/;

const transportNames = [
  'accept-encoding',
  'connection',
  'expect',
  'host',
  'http2-settings',
  'keep-alive',
  'te',
  'trailer',
  'transfer-encoding',
  'upgrade',
];
const reservedPrefixes = ['content-', 'proxy-'];

function refusal(
  reason: string,
  message: string,
  values: Record<string, string | number>,
): Refusal {
  return new Refusal('invalid_request', message, { field: 'headers', reason, values });
}

/** CGI and the frameworks that follow it read `Webhook_Id` as `webhook-id`. */
function canonical(name: string): string {
  return name.toLowerCase().replace(/[_.]/g, '-');
}

function isReserved(product: Product, name: string): boolean {
  const ownNames = [
    'user-agent',
    ...['signature', 'event-id', 'event-type', 'test'].map(
      (part) => `${product.headerPrefix}-${part}`,
    ),
    ...['signature', 'id', 'timestamp'].map((part) => `webhook-${part}`),
  ];
  return (
    [...ownNames, ...transportNames].map(canonical).includes(canonical(name)) ||
    reservedPrefixes.some((prefix) => canonical(name).startsWith(prefix))
  );
}

function checkHeader(product: Product, name: string, value: string): void {
  if (name.length > MAX_NAME_LENGTH || !HEADER_NAME.test(name)) {
    // The name is not quoted: it may be a whole pasted line, value included.
    const message = `A header's name is up to ${MAX_NAME_LENGTH} letters, digits and hyphens, such as X-Api-Key.`;
    throw refusal('header_name_invalid', message, { max: MAX_NAME_LENGTH });
  }
  if (isReserved(product, name)) {
    const message = `The header ${name} is set by the sender, and cannot be replaced.`;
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
    if (seen.has(canonical(name))) {
      throw refusal('header_repeated', `The header ${name} is given twice.`, { name });
    }
    seen.add(canonical(name));
  }

  if (trimmed.flat().join('').length > MAX_TOTAL_LENGTH) {
    const message = `Custom headers can have up to ${MAX_TOTAL_LENGTH} characters together.`;
    throw refusal('headers_too_large', message, { max: MAX_TOTAL_LENGTH });
  }
  return Object.fromEntries(trimmed);
}
