/** Why an attempt failed. Stored, and translated by the dashboard. */
export const failureCauses = [
  'status',
  'redirect',
  'timeout',
  'name_not_found',
  'name_lookup_failed',
  'address_refused',
  'connection_refused',
  'connection_reset',
  'unreachable',
  'certificate_expired',
  'certificate_wrong_name',
  'certificate_incomplete_chain',
  'certificate_untrusted',
  'client_certificate_required',
  'client_certificate_refused',
  'client_certificate_reset',
  'tls_failed',
  'invalid_answer',
  'token_unreachable',
  'token_refused',
  'expired',
  'unfetched',
] as const;
export type FailureCause = (typeof failureCauses)[number];

/** What came of one POST. */
export interface AttemptResult {
  /** Null on success. */
  cause: FailureCause | null;
  /** The cause in plain English, without the URL's path or query. Null on success. */
  error: string | null;
  status: number | null;
  durationMs: number;
  /** Up to 2 KiB of the answer as masked text, without NUL. Null if it had no body. */
  response: string | null;
  /** The wait that a 429 or 503 asked for, not yet capped. */
  retryAfterSeconds: number | null;
}
