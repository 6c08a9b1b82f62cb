/**
 * `code` is one of the API's, such as `unknown_type`, or the client's own: `invalid_event`,
 * `too_large`, `unreachable`, `buffer_full` or `closed`.
 */
export class PostbodeError extends Error {
  override readonly name = 'PostbodeError';

  constructor(
    readonly code: string,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** Of the innermost cause, as fetch itself only says that it failed. */
export function messageOf(error: unknown): string {
  if (error instanceof AggregateError) return messageOf(error.errors[0]);
  if (!(error instanceof Error)) return 'something other than an Error was thrown';
  return error.cause instanceof Error ? messageOf(error.cause) : error.message;
}
