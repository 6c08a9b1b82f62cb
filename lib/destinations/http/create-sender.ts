import type { RequestOptions } from 'node:https';
import { isIP, type LookupFunction, type TcpNetConnectOpts } from 'node:net';
import { findBrokenOriginRule, pathAndQueryOf } from './endpoint-url';
import { attempt, unanswered, type Route } from './attempt';
import { failureOf } from './failures';
import { createLookups } from './lookups';
import { secretsOf } from './mask';
import { createPools } from './pools';
import type { Post, Sender, Target } from './sender';

export interface SenderOptions {
  allowedOrigins: ReadonlySet<string>;
  /** PEM certificates to trust in place of the usual authorities. */
  ca?: string;
  /** As `address:port`. They are asked in place of the system's, for every name but localhost. */
  dnsServers?: readonly string[];
}

const MAX_HEADER_BYTES = 64 * 1024;
/** Node gives up on an address after 250 ms, which is less than a round trip to some places. */
const NEXT_ADDRESS_MS = 1000;

const refusedTarget = {
  post: (start: () => Post | null) =>
    Promise.resolve(start() && unanswered(failureOf('address_refused'), 0)),
} as Target;

function requestOptions(
  url: URL,
  path: string,
  lookup: LookupFunction,
): RequestOptions & Partial<Omit<TcpNetConnectOpts, 'port'>> {
  const host = url.hostname.replace(/^\[|\]$/g, '');
  return {
    method: 'POST',
    protocol: url.protocol,
    host,
    port: url.port,
    path,
    // TLS names a server neither by its address nor with a trailing dot.
    servername: isIP(host) === 0 ? host.replace(/\.$/, '') : '',
    lookup,
    autoSelectFamily: true,
    autoSelectFamilyAttemptTimeout: NEXT_ADDRESS_MS,
    maxHeaderSize: MAX_HEADER_BYTES,
  };
}

export function createSender({ allowedOrigins, ca, dnsServers }: SenderOptions): Sender {
  const lookups = createLookups(dnsServers);
  const pools = createPools(ca);
  const closing = new AbortController();

  return {
    target({ url, customHeaders, timeoutMs }) {
      const parsed = new URL(url);
      const isAllowed = allowedOrigins.has(parsed.origin);
      // A URL may have been saved while its origin was allowed, and an IP address has no look-up.
      if (!isAllowed && findBrokenOriginRule(parsed) !== null) return refusedTarget;

      const path = pathAndQueryOf(url);
      const route: Route = {
        options: requestOptions(parsed, path, isAllowed ? lookups.unguarded : lookups.guarded),
        headers: ['Host', parsed.host, ...Object.entries(customHeaders).flat()],
        pool: parsed.protocol === 'https:' ? pools.https : pools.http,
        secrets: secretsOf(path, Object.values(customHeaders)),
        timeoutMs,
        closed: closing.signal,
      };
      return { post: (start: () => Post | null) => attempt(route, start) } as Target;
    },

    close() {
      closing.abort(new Error('The sender is closed.'));
      lookups.cancel();
      pools.close();
    },
  };
}
