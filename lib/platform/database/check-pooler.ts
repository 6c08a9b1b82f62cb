import { SetupError } from '@/lib/values/setup-error';
import { Connector, DatabaseUnreachable, promptly, type Connection } from './connection';

const ROUNDS = 3;

async function readServerPid(connection: Connection): Promise<number | undefined> {
  const { rows } = await connection.query<{ pid: number }>(
    promptly('SELECT pg_backend_pid() AS pid'),
  );
  return rows[0]?.pid;
}

/** Two clients with sessions of their own each keep one process on the server, and not the same. */
async function keepsSessions(connector: Connector): Promise<boolean> {
  const first = await connector.connect();
  let second: Connection | undefined;
  try {
    const firstPid = await readServerPid(first);
    // Only the server itself gives the true number in the handshake.
    if (firstPid === first.processID) return true;

    second = await connector.connect();
    const secondPid = await readServerPid(second);
    for (let round = 0; round < ROUNDS; round += 1) {
      if ((await readServerPid(second)) !== secondPid) return false;
      if ((await readServerPid(first)) !== firstPid) return false;
    }
    return firstPid !== secondPid;
  } finally {
    await Promise.all([first.end(), second?.end()]);
  }
}

/**
 * Behind a pooler in transaction mode, notifications would be lost and a statement could run in
 * another client's time zone or schema. This check sets nothing, so it leaves no trace there.
 */
export async function refuseTransactionPooler(url: string): Promise<void> {
  const isSound = await keepsSessions(new Connector(url)).catch((error: unknown) => {
    throw new DatabaseUnreachable(error);
  });
  if (isSound) return;
  throw new SetupError(
    'DATABASE_URL leads to a pooler in transaction mode, and Postbode needs sessions of its own. ' +
      "Use your provider's direct or session URL (on Supabase port 5432, on Neon the host " +
      'without "-pooler"), or set pool_mode = session in PgBouncer.',
  );
}
