// Sends POSTs to endpoints, and only to addresses that the guard allows.
import type { AttemptResult } from '../attempt';
import { Attempt, unanswered, type AttemptSettings } from './attempt';
import { maySendTo, pathAndQueryOf } from './endpoint-url';
import { failureOf } from './failures';
import { createLookups } from './lookups';
import { secretsOf } from './mask';
import { Pool } from './pool';
import type { Hint, Post, Sender, Target, TargetSettings } from './sender';
import { createSocketOpener } from './socket';
import { HTTPS_PORT } from '@/lib/catalog';

export interface SenderOptions {
  allowedOrigins: ReadonlySet<string>;
  /** PEM certificates to trust in place of the usual authorities. */
  ca?: string;
  /** As `address:port`. They are asked in place of the system's, for every name but localhost. */
  dnsServers?: readonly string[];
  /** How many connections are kept open with nothing to do. */
  maxIdleConnections?: number;
}

/** Some firewalls refuse a request without `Accept`. */
const USUAL_HEADERS = ['Accept', '*/*'];

function headersWith(customHeaders: TargetSettings['customHeaders']): readonly string[] {
  const custom = Object.entries(customHeaders);
  if (custom.length === 0) return USUAL_HEADERS;
  const hasAccept = custom.some(([name]) => name.toLowerCase() === 'accept');
  return [...(hasAccept ? [] : USUAL_HEADERS), ...custom.flat()];
}

class HttpTarget implements Target, AttemptSettings {
  readonly path: string;
  readonly headers: readonly string[];
  readonly timeoutMs: number;
  private readonly signingSecrets: readonly string[];
  private knownSecrets: string[] | undefined;

  constructor(
    private readonly pool: Pool,
    readonly closed: AbortSignal,
    /** Null if nothing may be sent there. */
    private readonly origin: string | null,
    { url, customHeaders, signingSecrets = [], timeoutMs }: TargetSettings,
  ) {
    this.path = pathAndQueryOf(url);
    this.headers = headersWith(customHeaders);
    this.signingSecrets = signingSecrets;
    this.timeoutMs = timeoutMs;
  }

  /** Worked out at the first answer that has a body. */
  get secrets(): readonly string[] {
    const isOwnValue = (text: string, index: number): boolean => index % 2 === 1 && text !== '*/*';
    this.knownSecrets ??= secretsOf(
      this.path,
      this.headers.filter(isOwnValue),
      this.signingSecrets,
    );
    return this.knownSecrets;
  }

  post(start: () => Post, hint: Hint): Promise<AttemptResult>;
  post(start: () => Post | null, hint: Hint): Promise<AttemptResult | null>;
  post(start: () => Post | null, { answers }: Hint): Promise<AttemptResult | null> {
    return new Promise((resolve, reject) => {
      this.closed.throwIfAborted();
      if (this.origin === null) {
        return resolve(start() && unanswered(failureOf('address_refused'), 0));
      }
      const attempt = new Attempt(this, start, resolve, reject);
      this.pool.originAt(this.origin).add(attempt, answers ? 'answering' : 'others');
    });
  }
}

export function createSender(options: SenderOptions): Sender {
  const { allowedOrigins } = options;
  const lookups = createLookups(options.dnsServers);
  const openSocket = createSocketOpener(options.ca);
  const closing = new AbortController();
  const pool = new Pool(
    (url) => openSocket(url, allowedOrigins.has(url.origin) ? lookups.unguarded : lookups.guarded),
    options.maxIdleConnections,
  );

  return {
    target(settings) {
      const url = new URL(settings.url);
      const { ports = [HTTPS_PORT] } = settings;
      // A URL may have been saved while its origin was allowed, and an IP address has no look-up.
      const isAllowed = maySendTo(url, allowedOrigins, ports);
      return new HttpTarget(pool, closing.signal, isAllowed ? url.origin : null, settings);
    },

    close() {
      const reason = new Error('The sender is closed.');
      closing.abort(reason);
      lookups.cancel();
      pool.close(reason);
    },
  };
}
