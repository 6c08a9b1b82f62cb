import { HTTPS_PORT, type Ports } from '@/lib/catalog';
import { Refusal } from '@/lib/values/refusal';

export const MAX_URL_LENGTH = 2048;
const MAX_HOST_LENGTH = 253;

const rules = {
  url_too_long: `The URL must not be longer than ${MAX_URL_LENGTH} characters.`,
  url_malformed: 'This is not a URL. It should look like https://example.com/webhooks.',
  url_has_line_break: 'The URL must not contain a line break or another control character.',
  url_not_https: 'The URL must start with https://.',
  url_has_credentials:
    'The URL must not contain a user name or password. Use a custom Authorization header.',
  url_is_ip_address: 'The URL must have a host name, not an IP address.',
  url_wrong_port: 'The URL must use port 443, the standard port of HTTPS.',
  url_host_not_public: 'The URL must have a public host name, such as hooks.example.com.',
};
export type UrlRule = keyof typeof rules;

export interface EndpointUrl {
  url: string;
  origin: string;
}

function refusal(rule: UrlRule): Refusal {
  return new Refusal('invalid_url', rules[rule], { field: 'url', reason: rule });
}

function portRefusal(ports: Ports): Refusal {
  if (ports !== 'any' && ports.every((port) => port === HTTPS_PORT))
    return refusal('url_wrong_port');

  const values = { ports: ports === 'any' ? '1-65535' : ports.join(', ') };
  const message = `The URL must use one of these ports: ${values.ports}.`;
  return new Refusal('invalid_url', message, {
    field: 'url',
    reason: 'url_port_not_listed',
    values,
  });
}

/** Also removes the zero-width characters that come along from chat and web pages. */
function trimInvisible(text: string): string {
  const visible = /[^\s\p{Cf}](?:.*[^\s\p{Cf}])?/su.exec(text);
  return visible?.[0] ?? '';
}

function isHostName(hostname: string): boolean {
  const name = hostname.replace(/\.$/, '');
  const labels = name.split('.');
  return (
    name.length <= MAX_HOST_LENGTH &&
    labels.length >= 2 &&
    labels.every((label) => /^[a-z0-9_-]{1,63}$/.test(label))
  );
}

/** The rule that an origin breaks, unless the operator has allowed it. */
function findBrokenOriginRule({ protocol, hostname, port }: URL, ports: Ports): UrlRule | null {
  if (protocol !== 'https:') return 'url_not_https';
  // URL has rewritten every spelling of an address to one of these two.
  if (hostname.startsWith('[') || /^[\d.]+\d$/.test(hostname)) return 'url_is_ip_address';
  if (!isHostName(hostname)) return 'url_host_not_public';

  const number = port === '' ? HTTPS_PORT : Number(port);
  const isAllowed = ports === 'any' ? number > 0 : ports.includes(number);
  return isAllowed ? null : 'url_wrong_port';
}

/** For a saved URL, whose origin or port may have been allowed only at the time. */
export function maySendTo(url: URL, allowedOrigins: ReadonlySet<string>, ports: Ports): boolean {
  return allowedOrigins.has(url.origin) || findBrokenOriginRule(url, ports) === null;
}

/**
 * The URL as it is saved. Only the origin goes through `URL`, which would also resolve `..` and
 * re-encode a query, and so break a signed link. A fragment is never sent, and is left out.
 */
export function cleanEndpointUrl(
  typed: string,
  allowedOrigins: ReadonlySet<string>,
  ports: Ports,
): EndpointUrl {
  const text = trimInvisible(typed);
  if (text.length > MAX_URL_LENGTH) throw refusal('url_too_long');
  if (/\p{Cc}/u.test(text)) throw refusal('url_has_line_break');

  const [, scheme, authority = '', rest = ''] = /^(https?):\/\/([^/?#]*)([^#]*)/i.exec(text) ?? [];
  if (scheme === undefined) throw refusal('url_not_https');
  if (authority.includes('@')) throw refusal('url_has_credentials');

  const typedOrigin = `${scheme}://${authority}`;
  if (authority.includes('\\') || !text.isWellFormed() || !URL.canParse(typedOrigin)) {
    throw refusal('url_malformed');
  }
  const parsed = new URL(typedOrigin);
  const brokenRule = allowedOrigins.has(parsed.origin) ? null : findBrokenOriginRule(parsed, ports);
  if (brokenRule === 'url_wrong_port') throw portRefusal(ports);
  if (brokenRule !== null) throw refusal(brokenRule);

  const pathAndQuery = rest.replace(/[^!-~]+/g, encodeURIComponent);
  const url = parsed.origin + (pathAndQuery.startsWith('/') ? '' : '/') + pathAndQuery;
  if (url.length > MAX_URL_LENGTH) throw refusal('url_too_long');
  return { url, origin: parsed.origin };
}

/** Of a saved URL, exactly as it goes on the wire. */
export function pathAndQueryOf(url: string): string {
  return url.replace(/^https?:\/\/[^/]*/, '') || '/';
}
