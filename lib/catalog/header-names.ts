// Which header names are taken, for a product's file and for an endpoint's custom headers.

export const MAX_HEADER_NAME_LENGTH = 64;
export const HEADER_NAME = /^[A-Za-z0-9][A-Za-z0-9_.-]*$/;
export const HEADER_VALUE = /^[ -~]+$/;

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
const transportPrefixes = ['content-', 'proxy-'];

/** CGI and the frameworks that follow it read `Webhook_Id` as `webhook-id`. */
export function canonicalName(name: string): string {
  return name.toLowerCase().replace(/[_.]/g, '-');
}

export function isTransportHeader(name: string): boolean {
  const canonical = canonicalName(name);
  return (
    transportNames.includes(canonical) ||
    transportPrefixes.some((prefix) => canonical.startsWith(prefix))
  );
}

export function isStandardWebhooksHeader(name: string): boolean {
  return /^webhook-(signature|id|timestamp)$/.test(canonicalName(name));
}

export function isSvixHeader(name: string): boolean {
  return canonicalName(name).startsWith('svix-');
}

export function isPrefixedHeader(headerPrefix: string, name: string): boolean {
  return ['signature', 'event-id', 'event-type', 'test'].some(
    (part) => canonicalName(`${headerPrefix}-${part}`) === canonicalName(name),
  );
}
