/** The `code` of a system or PostgreSQL error, such as `EADDRINUSE` or `42P01`. */
export function errorCode(error: unknown): string | null {
  return error instanceof Error && 'code' in error ? String(error.code) : null;
}
