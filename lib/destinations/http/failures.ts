// Node's own messages quote addresses and certificates, so every failure is worded here instead.
import { STATUS_CODES } from 'node:http';
import type { FailureCause } from '../attempt';

export interface Failure {
  cause: FailureCause;
  error: string;
}

/** What an attempt is waiting for. */
export type Stage = 'lookup' | 'connection' | 'answer';

type ConnectionCause = Exclude<
  FailureCause,
  'status' | 'redirect' | 'timeout' | 'expired' | 'unfetched' | `token_${string}`
>;

const wording: Record<ConnectionCause, string> = {
  name_not_found: 'The host name was not found. Check its spelling and its DNS records.',
  name_lookup_failed: 'The host name could not be looked up. Check its DNS servers.',
  address_refused:
    'Nothing was sent: the address is private or otherwise not allowed. Use a public https:// URL.',
  connection_refused: 'The connection was refused. Check that the server is running.',
  connection_reset: 'The connection was closed before an answer came. Check the server’s log.',
  unreachable: 'The server could not be reached. Check its network and firewall.',
  certificate_expired: 'The certificate has expired. Renew it.',
  certificate_wrong_name:
    'The certificate is for another name. Use one that covers this host name, or correct the URL.',
  certificate_incomplete_chain:
    'The certificate’s chain is incomplete, or its issuer unknown. Serve the intermediate certificate too (the full chain).',
  certificate_untrusted:
    'The certificate is not trusted: it is self-signed, or not valid. Use one from a public authority.',
  client_certificate_required:
    'The server asks for a client certificate, and none was sent. Give the endpoint one.',
  client_certificate_refused:
    'The server refused the client certificate. Check that it trusts the issuer, and that the certificate has not expired.',
  client_certificate_reset:
    'The connection was closed right after the handshake, as some servers do to refuse a client certificate. Check the server’s log.',
  tls_failed: 'No secure connection could be made. Check that the server offers TLS 1.2 or newer.',
  invalid_answer: 'The answer was not valid HTTP. Check that the URL leads to a web server.',
};

const codePatterns: [RegExp, ConnectionCause][] = [
  [/^ECONNREFUSED$/, 'connection_refused'],
  [/^(ECONNRESET|ECONNABORTED|EPIPE|UND_ERR_SOCKET|UND_ERR_INFO)$/, 'connection_reset'],
  [/ALERT_CERTIFICATE_REQUIRED$/, 'client_certificate_required'],
  [/^CERT_HAS_EXPIRED$/, 'certificate_expired'],
  [/^(ERR_TLS_CERT_ALTNAME_|HOSTNAME_MISMATCH)/, 'certificate_wrong_name'],
  [/^UNABLE_TO_(VERIFY_LEAF_SIGNATURE|GET_ISSUER_CERT)/, 'certificate_incomplete_chain'],
  [/^(ERR_SSL_|ERR_TLS_|ERR_OSSL_|EPROTO$)/, 'tls_failed'],
  [/CERT|^INVALID_(CA|PURPOSE)$|^PATH_LENGTH_EXCEEDED$|^UNSPECIFIED$/, 'certificate_untrusted'],
];

/** This machine has run out of something, we made a bad request, or our proxy failed, which says nothing about the receiver. */
const OWN_FAULT_CODES =
  /^(EMFILE|ENFILE|ENOBUFS|ENOMEM|EAI_MEMORY|UND_ERR_INVALID_ARG|POSTBODE_PROXY_FAILED)$/;

/** Carries a cause through the socket's `error` event. */
export class ConnectionError extends Error {
  constructor(readonly failureCause: ConnectionCause) {
    super(wording[failureCause]);
  }
}

/** A name with several addresses fails with one error for each. */
export function errorCodes(error: unknown): string[] {
  if (error instanceof AggregateError) return error.errors.flatMap(errorCodes);
  return error instanceof Error && 'code' in error ? [String(error.code)] : [];
}

export function isOwnFault(error: unknown): boolean {
  return errorCodes(error).some((code) => OWN_FAULT_CODES.test(code));
}

/** Of a delivery in poll mode that no cursor has acknowledged. */
export const unfetchedFailure: Failure = {
  cause: 'unfetched',
  error: 'No reader fetched and acknowledged it in time.',
};

/** Of a delivery that ends without an attempt. */
export const expiredFailure: Failure = {
  cause: 'expired',
  error:
    'This was never tried, because earlier deliveries to the endpoint kept failing until the time for retries ran out.',
};

export function failureOf(cause: ConnectionCause): Failure {
  return { cause, error: wording[cause] };
}

export function connectionFailure(error: Error): Failure {
  if (error instanceof ConnectionError) return failureOf(error.failureCause);
  const codes = errorCodes(error);
  const match = codePatterns.find(([pattern]) => codes.some((code) => pattern.test(code)));
  return failureOf(match?.[1] ?? 'unreachable');
}

export function timeoutFailure(stage: Stage, timeoutMs: number): Failure {
  if (stage === 'lookup') return failureOf('name_lookup_failed');
  const advice =
    stage === 'connection'
      ? 'No connection was made: check the server’s firewall.'
      : 'Answer first, and do the work afterwards.';
  return { cause: 'timeout', error: `No answer in ${timeoutMs / 1000} s. ${advice}` };
}

/** Null for a success. The server's own reason phrase is not used, as it may echo the URL. */
export function statusFailure(status: number): Failure | null {
  if (status >= 200 && status < 300) return null;

  const answered = `The endpoint answered ${[status, STATUS_CODES[status]].join(' ').trim()}.`;
  if (status >= 300 && status < 400) {
    return {
      cause: 'redirect',
      error: `${answered} Redirects are not followed: use the final URL.`,
    };
  }
  return { cause: 'status', error: answered };
}
