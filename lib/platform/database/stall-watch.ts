// A statement that stays unanswered may be slow or lost, and only the server knows which. So the
// server is asked, on the listener's connection, and a connection that it does not vouch for is
// ended. This costs the statements themselves nothing, and lets slow ones finish.
import { SECOND } from '@/lib/values/time';
import { errorCode } from '../read-error';
import { promptly, type Connection } from './connection';
import type { Listener } from './listen';

const WATCH_MS = SECOND;
const PATIENCE_MS = 3 * SECOND;
/** The server counts as idle until all of a large statement has reached it. */
const UPLOAD_PATIENCE_MS = 15 * SECOND;
const TOO_MANY_CONNECTIONS = '53300';

async function findWorking(own: Connection, pids: number[]): Promise<number[]> {
  const { rows } = await own.query<{ pid: number }>(
    promptly(
      `SELECT pid FROM pg_stat_activity
       WHERE pid = ANY($1) AND (state NOT LIKE 'idle%' OR state_change > now() - interval '2 s')`,
      [pids],
    ),
  );
  return rows.map((row) => row.pid);
}

export class StallWatch {
  private readonly heard = new Map<Connection, { bytes: number; at: number }>();
  private readonly timer = setInterval(() => void this.check(), WATCH_MS).unref();
  private checking: Promise<boolean> | null = null;

  constructor(private readonly listener: Listener) {}

  add(connection: Connection): void {
    this.noteAlive(connection);
    connection.once('end', () => this.heard.delete(connection));
  }

  stop(): void {
    clearInterval(this.timer);
  }

  /** Resolves to false if a connection was lost. It never rejects. */
  check(): Promise<boolean> {
    this.checking ??= this.endLostConnections().finally(() => (this.checking = null));
    return this.checking;
  }

  private noteAlive(connection: Connection): void {
    this.heard.set(connection, { bytes: connection.socket.bytesRead, at: performance.now() });
  }

  private findStalled(): Connection[] {
    const stalled: Connection[] = [];
    for (const [connection, last] of this.heard) {
      const { bytesRead, writableLength } = connection.socket;
      const patience = writableLength > 0 ? UPLOAD_PATIENCE_MS : PATIENCE_MS;
      if (connection.readyForQuery || bytesRead !== last.bytes) this.noteAlive(connection);
      else if (performance.now() - last.at >= patience) stalled.push(connection);
    }
    return stalled;
  }

  private askServer(pids: number[]): Promise<number[]> {
    const ask = (): Promise<number[]> => this.listener.use((own) => findWorking(own, pids));
    // The listener's connection may have been lost too. A server that is full is still there.
    return ask()
      .catch(ask)
      .catch((error: unknown) => (errorCode(error) === TOO_MANY_CONNECTIONS ? pids : []));
  }

  private async endLostConnections(): Promise<boolean> {
    const suspects = this.findStalled();
    if (suspects.length === 0) return true;

    const working = await this.askServer(suspects.map((connection) => connection.serverPid));
    for (const connection of this.findStalled()) {
      if (working.includes(connection.serverPid)) this.noteAlive(connection);
    }
    const lost = this.findStalled().filter((connection) => suspects.includes(connection));
    if (lost.length === 0) return true;

    // The unused ones probably went the same way, and each would hold up a statement in its turn.
    const unused = [...this.heard.keys()].filter(
      (connection) => connection.readyForQuery && connection.getTransactionStatus() === 'I',
    );
    for (const connection of [...lost, ...unused]) {
      connection.socket.destroy(new Error('Connection terminated, as the server went silent'));
    }
    return false;
  }
}
