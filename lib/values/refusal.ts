/** The stable codes of the API, with their HTTP status. */
export const refusalStatus = {
  invalid_json: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  method_not_allowed: 405,
  conflict: 409,
  idempotency_conflict: 409,
  endpoint_paused: 409,
  too_many_endpoints: 409,
  too_many_secrets: 409,
  not_resendable: 409,
  not_skippable: 409,
  last_owner: 409,
  too_large: 413,
  invalid_request: 422,
  invalid_data: 422,
  invalid_url: 422,
  unknown_organization: 422,
  unknown_type: 422,
  unknown_plan: 422,
  rate_limited: 429,
  unavailable: 503,
} as const;
export type RefusalCode = keyof typeof refusalStatus;

export interface RefusalDetails {
  /** The input at fault, by its name in the API, such as `event_types`. */
  field?: string;
  /** Tells apart refusals that share a code. The dashboard shows the message `errors.<reason>`. */
  reason?: string;
  /** Fills the placeholders of that message. */
  values?: Record<string, string | number>;
  retryAfterSeconds?: number;
}

// A registered symbol, as Next's bundle and the server's each hold a copy of the class.
const brand = Symbol.for('postbode.refusal');

/** A "no" to the caller, whose message is safe to show. Any other error is a fault of ours. */
export class Refusal extends Error {
  readonly [brand] = true;

  constructor(
    readonly code: RefusalCode,
    message: string,
    readonly details: RefusalDetails = {},
  ) {
    super(message);
  }
}

export function isRefusal(error: unknown): error is Refusal {
  return error instanceof Error && brand in error;
}

export function notFound(noun: string): Refusal {
  return new Refusal('not_found', `There is no such ${noun}.`);
}

export function unknownKey(): Refusal {
  return new Refusal('unauthorized', 'This key is unknown or revoked.');
}
