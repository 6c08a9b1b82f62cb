// A process's connections: a pool for each kind of work, so that no kind can starve another, and
// the listener.
import { hash } from 'node:crypto';
import pg from 'pg';
import type { Logger } from '../logger';
import { errorCode } from '../read-error';
import { ANSWER_MS, Connection, Connector, promptly, READ_ONLY } from './connection';
import type { SessionSettings } from './connection';
import { LONGEST_WORK_MS } from './database';
import { DEFAULT_SCHEMA } from './database-url';
import { Listener } from './listen';
import { lockKey } from './named-lock';
import { StallWatch } from './stall-watch';

/** Every pooled connection shares this lock, so whoever gets it is the installation's only user. */
export const IN_USE_LOCK = lockKey('in use');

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
  /** Resolves to false if a statement has just turned out to be lost. */
  checkStalls(): Promise<boolean>;
  close(): Promise<void>;
}

/** Connects to nothing yet, and never has more than `limit` connections. */
export function createPools(url: string, limit: number, log: Logger): Pools {
  const connector = new Connector(url);
  const { schema } = connector.address;
  const listener = new Listener(() => connector.open(preferences), log);
  const watch = new StallWatch(listener);

  class PooledConnection extends Connection {
    hasMetReadOnly = false;

    constructor({ pipeline }: pg.ClientConfig = {}) {
      super({ ...connector.clientConfig, pipeline, query_timeout: LONGEST_WORK_MS });
      this.on('error', (err) => log.warn({ err }, 'A database connection broke'));
      this.connection.on('errorMessage', (error) => {
        this.hasMetReadOnly ||= errorCode(error) === READ_ONLY;
      });
    }
  }

  function createPool(
    max: number,
    waitMs: number,
    settings: SessionSettings = {},
    pipeline = false,
  ): pg.Pool {
    const pool = new Pool(connector, {
      Client: PooledConnection,
      max,
      pipeline,
      connectionTimeoutMillis: waitMs,
      async onConnect(client) {
        await connector.setUp(client as Connection, { ...preferences, ...settings });
        await client.query(
          promptly(`SELECT pg_advisory_lock_shared(${IN_USE_LOCK.text})`, IN_USE_LOCK.values),
        );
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

  // One connection is the listener's.
  const forQueue = Math.ceil(limit / 10);
  const forPrepared = Math.floor((limit - 1 - forQueue) / 2);
  const pools = {
    queue: createPool(forQueue, 2 * ANSWER_MS),
    prepared: createPool(forPrepared, ANSWER_MS, { plan_cache_mode: 'force_generic_plan' }, true),
    general: createPool(limit - 1 - forQueue - forPrepared, 2 * ANSWER_MS),
  };

  // Channels belong to the database, and their names are cut at 63 bytes.
  const channelSuffix = schema === DEFAULT_SCHEMA ? '' : `_${hash('sha1', schema).slice(0, 16)}`;

  return {
    ...pools,
    schema,
    listener,
    channel: (name) => name + channelSuffix,
    checkStalls: () => watch.check(),
    async close() {
      await Promise.all(
        Object.values(pools)
          .filter((pool) => !pool.ending)
          .map((pool) => pool.end()),
      );
      watch.stop();
    },
  };
}
