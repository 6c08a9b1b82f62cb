/** The `code` of a system or PostgreSQL error, such as `EADDRINUSE` or `42P01`. */
export function errorCode(error: unknown): string | null {
  return error instanceof Error && 'code' in error ? String(error.code) : null;
}

/** A connection that was tried at several addresses fails with an empty message. */
export function messageOf(error: unknown): string {
  if (error instanceof AggregateError) return error.errors.map(messageOf).join('; ');
  return error instanceof Error ? error.message.trim() : String(error);
}
