import type { Config } from '@/lib/config';
import type { Products, SnippetsFor } from '@/lib/catalog';
import type { Clock } from '@/lib/platform/clock';
import type { Database } from '@/lib/platform/database/database';
import type { Cipher } from '@/lib/platform/encryption';
import type { Logger } from '@/lib/platform/logger';
import type { Metrics } from '@/lib/platform/metrics';
import type { PreparedDatabase } from '@/lib/platform/database/prepared-database';
import type { Listener } from '@/lib/platform/database/listen';
import type { Pools } from '@/lib/platform/database/pools';
import type { Queue } from '@/lib/platform/queue';
import type { Sender } from '@/lib/destinations';
import type { AfterCommit } from '@/lib/platform/database/after-commit';
import type { Tracing } from '@/lib/tracing';

/** Everything outside itself that a service may use. */
export interface Context {
  config: Config;
  /** The products in force. The map is replaced when they change, so do not keep it. */
  products: Products;
  /** The change to the stored catalog that `products` is up to. */
  catalogRevision: number;
  /** The products folder as it was when this process started. It may since have been replaced. */
  productFiles: Products;
  clock: Clock;
  db: Database;
  /** Runs something once a transaction of `db` has committed. */
  afterCommit: AfterCommit;
  /** The same database, for the statements that every event passes through. */
  prepared: PreparedDatabase;
  /** The connections under `db`, `prepared`, `listen` and `queue`. */
  pools: Pools;
  /** The name to notify and listen on, which no other installation in the database has. */
  channel: (name: string) => string;
  listen: Listener['listen'];
  queue: Queue;
  cipher: Cipher;
  sender: Sender;
  snippets: SnippetsFor;
  metrics: Metrics;
  /** Null while traces are off. Otherwise it resolves once the SDK is loaded. */
  tracing: Promise<Tracing> | null;
  log: Logger;
}

/** Keeps one value per context, such as the group that concurrent calls join. */
export function perContext<Value>(create: (ctx: Context) => Value): (ctx: Context) => Value {
  const values = new WeakMap<Context, Value>();
  return (ctx) => {
    const value = values.get(ctx) ?? create(ctx);
    values.set(ctx, value);
    return value;
  };
}
