// Prisma names some outages itself, wraps others, and lets those of pg and of the socket through.

const PRISMA_CODES = /^P(100[0-38]|101[017]|2021|2024|2028|2034|2037)$/;

/**
 * In order: a broken connection, exhausted resources, a shutdown, a deadlock, a standby, a session
 * that was ended, a lock that was not got in time, a closed database, a missing one, and one that
 * is not migrated yet.
 */
const SQL_STATES = /^(08...|53...|57...|40...|25006|25P03|55P03|55000|3D000|42P01)$/;

const SOCKET_CODES = /^(ECONN[A-Z]+|EPIPE|ETIMEDOUT|E(HOST|NET)UNREACH|ENOTFOUND|EAI_AGAIN)$/;

const ADAPTER_KINDS = /^(DatabaseNotReachable|ConnectionClosed|SocketTimeout)$/;

/** pg gives these no code. */
const PG_MESSAGES =
  /Connection terminated|timeout exceeded when trying to connect|is not queryable|Query read timeout|^timeout expired/;

/** Whether the error says that the database is away for now, so that trying again may succeed. */
export function isDatabaseOutage(error: unknown): boolean {
  if (typeof error !== 'object' || error === null) return false;
  const fields = error as Record<string, unknown>;
  const code = String(fields.originalCode ?? fields.code);

  return (
    [PRISMA_CODES, SQL_STATES, SOCKET_CODES].some((pattern) => pattern.test(code)) ||
    fields.syscall === 'connect' ||
    ADAPTER_KINDS.test(String(fields.kind)) ||
    PG_MESSAGES.test(String(fields.message)) ||
    [fields.cause, fields.meta, fields.driverAdapterError].some(isDatabaseOutage)
  );
}
