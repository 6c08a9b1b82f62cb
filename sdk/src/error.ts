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
