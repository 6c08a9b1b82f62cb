// Sends POSTs to endpoints, and only to addresses that the guard allows.
import type { AttemptResult, FailureCause } from '../attempt';
import { linesOfCertificate } from '../credentials/client-certificate';
import { TokenState, TokenTarget } from '../credentials/token-target';
import { Attempt, unanswered, type AttemptSettings } from './attempt';
import { maySendTo, pathAndQueryOf } from './endpoint-url';
import { failureOf } from './failures';
import { createLookups } from './lookups';
import { secretsOf } from './mask';
import { Pool } from './pool';
import type { Hint, Post, Sender, Target, TargetSettings } from './sender';
import { HttpProxy } from './proxy';
import { Recent } from './recent';
import { createSocketOpener, type Route } from './socket';
import { hashToken } from '@/lib/platform/encryption';
import { HTTPS_PORT } from '@/lib/catalog';

export interface SenderOptions {
  allowedOrigins: ReadonlySet<string>;
  /** The HTTP proxy that every request goes through. */
  proxyUrl?: string | null;
  /** PEM certificates to trust in place of the usual authorities. */
  ca?: string;
  /** As `address:port`. They are asked in place of the system's, for every name but localhost. */
  dnsServers?: readonly string[];
  /** How many connections are kept open with nothing to do. */
  maxIdleConnections?: number;
}

/** Some firewalls refuse a request without `Accept`. */
const USUAL_HEADERS = ['Accept', '*/*'];
const MAX_KEPT_TOKENS = 20_000;

/** A proxy that has died or frozen looks just like a receiver that fails in these ways. */
const causesOfEitherSide = new Set<FailureCause | null | undefined>([
  'timeout',
  'connection_reset',
  'client_certificate_reset',
]);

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
  private readonly credentials: readonly string[];
  private knownSecrets: string[] | undefined;

  constructor(
    private readonly pool: Pool,
    readonly closed: AbortSignal,
    /** Null if nothing may be sent there. */
    private readonly route: Route | null,
    private readonly proxy: HttpProxy | null,
    { url, customHeaders, signingSecrets = [], oauth2, timeoutMs }: TargetSettings,
  ) {
    this.path = pathAndQueryOf(url);
    this.headers = headersWith(customHeaders);
    this.credentials = oauth2 ? [...signingSecrets, oauth2.settings.client_secret] : signingSecrets;
    this.timeoutMs = timeoutMs;
  }

  /** Worked out at the first answer that has a body. */
  get secrets(): readonly string[] {
    const isOwnValue = (text: string, index: number): boolean => index % 2 === 1 && text !== '*/*';
    const certificate = this.route?.certificate;
    this.knownSecrets ??= secretsOf(
      this.path,
      this.headers.filter(isOwnValue),
      certificate ? [...this.credentials, ...linesOfCertificate(certificate)] : this.credentials,
    );
    return this.knownSecrets;
  }

  post(start: () => Post, hint: Hint): Promise<AttemptResult>;
  post(start: () => Post | null, hint: Hint): Promise<AttemptResult | null>;
  post(start: () => Post | null, hint: Hint): Promise<AttemptResult | null> {
    const { proxy } = this;
    if (proxy === null) return this.attempt(start, hint);
    return this.attempt(start, hint).then(async (result) => {
      if (causesOfEitherSide.has(result?.cause)) await proxy.ask();
      return result;
    });
  }

  private attempt(start: () => Post | null, { answers }: Hint): Promise<AttemptResult | null> {
    return new Promise((resolve, reject) => {
      this.closed.throwIfAborted();
      if (this.route === null) {
        return resolve(start() && unanswered(failureOf('address_refused'), 0));
      }
      const attempt = new Attempt(this, start, resolve, reject);
      this.pool.originAt(this.route).add(attempt, answers ? 'answering' : 'others');
    });
  }
}

export function createSender(options: SenderOptions): Sender {
  const { allowedOrigins } = options;
  const lookups = createLookups(options.dnsServers);
  const proxy = options.proxyUrl ? new HttpProxy(options.proxyUrl) : null;
  const openSocket = createSocketOpener({
    lookupFor: (origin) => (allowedOrigins.has(origin) ? lookups.unguarded : lookups.guarded),
    proxy,
    ca: options.ca,
  });
  const closing = new AbortController();
  const pool = new Pool(openSocket, options.maxIdleConnections);
  const tokens = new Recent<TokenState>(MAX_KEPT_TOKENS);

  function httpTarget(settings: TargetSettings): Target {
    const url = new URL(settings.url);
    const { origin } = url;
    const { ports = [HTTPS_PORT], clientCertificate: certificate = null } = settings;
    const key = certificate ? `${origin} ${hashToken(certificate.cert)}` : origin;
    // A URL may have been saved while its origin was allowed, and an IP address has no look-up.
    const route = maySendTo(url, allowedOrigins, ports) ? { key, origin, certificate } : null;
    return new HttpTarget(pool, closing.signal, route, proxy, settings);
  }

  return {
    target(settings) {
      const { oauth2, ports, timeoutMs } = settings;
      if (!oauth2) return httpTarget(settings);

      const url = oauth2.settings.token_url;
      // The certificate was given for the endpoint's origin, and is shown to no other.
      const isSameOrigin = new URL(url).origin === new URL(settings.url).origin;
      const clientCertificate = isSameOrigin ? settings.clientCertificate : null;
      const tokenUrl = httpTarget({
        url,
        ports,
        timeoutMs,
        clientCertificate,
        customHeaders: { Accept: 'application/json' },
      });
      const state = tokens.get(oauth2.id) ?? new TokenState();
      tokens.set(oauth2.id, state);
      return new TokenTarget(httpTarget(settings), tokenUrl, oauth2, state);
    },

    close() {
      const reason = new Error('The sender is closed.');
      closing.abort(reason);
      lookups.cancel();
      pool.close(reason);
    },
  };
}
