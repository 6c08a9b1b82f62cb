// A process's connections: a pool for each kind of work, so that no kind can starve another, and
// the listener. A statement that stays unanswered may be slow or lost, and only the server knows
// which. So the listener's connection asks it, and a lost one is ended.
import { hash } from 'node:crypto';
import pg from 'pg';
import { MINUTE, SECOND } from '@/lib/values/time';
import type { Logger } from '../logger';
import { errorCode } from '../read-error';
import { ANSWER_MS, Connection, Connector, promptly, READ_ONLY } from './connection';
import type { SessionSettings } from './connection';
import { DEFAULT_SCHEMA } from './database-url';
import { Listener } from './listen';

export const LONGEST_WORK_MS = MINUTE;

const WATCH_MS = SECOND;
const TOO_MANY_CONNECTIONS = '53300';

const preferences = {
  // Compiling a statement takes longer than running any of ours.
  jit: 'off',
  // The tables grow faster than their statistics, and the default would have them scanned whole.
  random_page_cost: '1.1',
  // A frozen process must not keep its locks.
  idle_in_transaction_session_timeout: '10s',
  // A pool closes a connection after 10 idle seconds. One that was lost must not keep its place.
  idle_session_timeout: '20s',
};

type Checkout = Parameters<pg.Pool['connect']>[0];

class Pool extends pg.Pool {
  constructor(
    private readonly connector: Connector,
    config: pg.PoolConfig,
  ) {
    super(config);
  }

  override connect(): Promise<pg.PoolClient>;
  override connect(callback: Checkout): void;
  override connect(callback?: Checkout): Promise<pg.PoolClient> | void {
    const checkout = this.connector.negotiate(() => super.connect());
    if (callback === undefined) return checkout;
    checkout.then(
      (client) => callback(undefined, client, client.release),
      (error: Error) => callback(error, undefined, () => {}),
    );
  }
}

export interface Pools {
  schema: string;
  /** For the statements that every event passes through. */
  prepared: pg.Pool;
  general: pg.Pool;
  /** For pg-boss, whose heartbeats must not wait behind the jobs that they keep alive. */
  queue: pg.Pool;
  listener: Listener;
  channel: (name: string) => string;
  close(): Promise<void>;
}

/** Ends the connections whose statements the server knows nothing of. */
class StallWatch {
  private readonly heard = new Map<Connection, { bytes: number; at: number }>();
  private readonly timer = setInterval(() => void this.check(), WATCH_MS).unref();
  private isAsking = false;

  constructor(private readonly listener: Listener) {}

  add(connection: Connection): void {
    this.heard.set(connection, { bytes: 0, at: performance.now() });
    connection.once('end', () => this.heard.delete(connection));
  }

  stop(): void {
    clearInterval(this.timer);
  }

  private findStalled(): Connection[] {
    const now = performance.now();
    const stalled: Connection[] = [];
    for (const [connection, last] of this.heard) {
      const bytes = connection.socket.bytesRead;
      if (connection.readyForQuery || bytes !== last.bytes) Object.assign(last, { bytes, at: now });
      else if (now - last.at >= ANSWER_MS) stalled.push(connection);
    }
    return stalled;
  }

  private async findWorking(suspects: Connection[]): Promise<number[]> {
    const pids = suspects.map((connection) => connection.serverPid);
    const question = promptly(
      `SELECT pid FROM pg_stat_activity
       WHERE pid = ANY($1) AND (state NOT LIKE 'idle%' OR state_change > now() - interval '3 s')`,
      [pids],
    );
    try {
      const { rows } = await this.listener.use((own) => own.query<{ pid: number }>(question));
      return rows.map((row) => row.pid);
    } catch (error) {
      // A server that is full is still there.
      return errorCode(error) === TOO_MANY_CONNECTIONS ? pids : [];
    }
  }

  private async check(): Promise<void> {
    const suspects = this.findStalled();
    if (suspects.length === 0 || this.isAsking) return;
    this.isAsking = true;
    const working = await this.findWorking(suspects);
    this.isAsking = false;

    for (const connection of this.findStalled()) {
      if (!suspects.includes(connection) || working.includes(connection.serverPid)) continue;
      connection.socket.destroy(new Error('Connection terminated, as the server went silent'));
    }
  }
}

/** Connects to nothing yet, and never has more than `limit` connections. */
export function createPools(url: string, limit: number, log: Logger): Pools {
  const connector = new Connector(url);
  const { schema } = connector.address;
  const listener = new Listener(() => connector.open(preferences), log);
  const watch = new StallWatch(listener);

  class PooledConnection extends Connection {
    hasMetReadOnly = false;

    constructor() {
      super({ ...connector.clientConfig, query_timeout: LONGEST_WORK_MS });
      this.on('error', (err) => log.warn({ err }, 'A database connection broke'));
      this.connection.on('errorMessage', (error) => {
        this.hasMetReadOnly ||= errorCode(error) === READ_ONLY;
      });
    }
  }

  function createPool(max: number, waitMs: number, settings: SessionSettings = {}): pg.Pool {
    const pool = new Pool(connector, {
      Client: PooledConnection,
      max,
      connectionTimeoutMillis: waitMs,
      // eslint-disable-next-line @typescript-eslint/no-misused-promises -- The pool awaits it.
      async onConnect(client) {
        await connector.setUp(client as Connection, { ...preferences, ...settings });
        watch.add(client as Connection);
      },
    });
    // The connection has logged it.
    pool.on('error', () => {});
    // Prisma would go on using a connection to a server that has become a standby.
    pool.on('release', (_error, client) => {
      if (client instanceof PooledConnection && client.hasMetReadOnly) void client.end();
    });
    return pool;
  }

  // The listener has one connection and the queue has one, and a sixth of what is past ten.
  const forQueue = 1 + Math.max(0, Math.floor((limit - 10) / 6));
  const forPrepared = Math.floor((limit - 1 - forQueue) / 2);
  const pools = {
    queue: createPool(forQueue, 2 * ANSWER_MS),
    prepared: createPool(forPrepared, ANSWER_MS, { plan_cache_mode: 'force_generic_plan' }),
    general: createPool(limit - 1 - forQueue - forPrepared, 2 * ANSWER_MS),
  };

  // Channels belong to the database, and their names are cut at 63 bytes.
  const channelSuffix = schema === DEFAULT_SCHEMA ? '' : `_${hash('sha1', schema).slice(0, 16)}`;

  return {
    ...pools,
    schema,
    listener,
    channel: (name) => name + channelSuffix,
    async close() {
      await Promise.all(Object.values(pools).map((pool) => pool.ending || pool.end()));
      watch.stop();
    },
  };
}
