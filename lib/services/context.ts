import type { Config } from '@/lib/config';
import type { Products } from '@/lib/domain/product';
import type { Clock } from '@/lib/infra/clock';
import type { Database } from '@/lib/infra/database';
import type { Cipher } from '@/lib/infra/encryption';
import type { Logger } from '@/lib/infra/logger';
import type { Metrics } from '@/lib/infra/metrics';
import type { PreparedDatabase } from '@/lib/infra/prepared-database';
import type { Queue } from '@/lib/infra/queue';
import type { Sender } from '@/lib/infra/sender/sender';
import type { SnippetsFor } from '@/lib/infra/snippets';

/** Everything outside itself that a service may use. */
export interface Context {
  config: Config;
  products: Products;
  clock: Clock;
  db: Database;
  /** The same database, for the statements that every event passes through. */
  prepared: PreparedDatabase;
  queue: Queue;
  cipher: Cipher;
  sender: Sender;
  snippets: SnippetsFor;
  metrics: Metrics;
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
