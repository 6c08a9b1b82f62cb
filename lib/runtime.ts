import type { Config } from './config';
import { systemClock } from '@/lib/platform/clock';
import { createDatabase } from '@/lib/platform/database/database';
import { createCipher } from '@/lib/platform/encryption';
import { loadProducts, readSnippets } from '@/lib/catalog';
import { createLogger } from '@/lib/platform/logger';
import { Metrics } from '@/lib/platform/metrics';
import { createPreparedDatabase } from '@/lib/platform/database/prepared-database';
import { createPools } from '@/lib/platform/database/pools';
import { createQueue } from '@/lib/platform/queue';
import { createSender } from '@/lib/destinations';
import type { Context } from '@/lib/context';
import { watchCommits } from '@/lib/platform/database/after-commit';
import { startTracing } from '@/lib/tracing';

export type ProcessRole = 'web' | 'worker' | 'cli';

export type Replacements = Partial<Pick<Context, 'clock' | 'log' | 'sender' | 'products'>>;

/** Connects to nothing yet. Once the database is migrated, call `ctx.queue.boss.start()`. */
export function createContext(
  config: Config,
  role: ProcessRole,
  replacements: Replacements = {},
): Context {
  const log = replacements.log ?? createLogger(role, config.logLevel);
  const products = replacements.products ?? loadProducts(config.productsDir);
  const pools = createPools(config.databaseUrl, config.databaseConnections, log);
  const db = createDatabase(pools.general, pools.schema);
  return {
    config,
    log,
    products,
    catalogRevision: 0,
    productFiles: products,
    clock: replacements.clock ?? systemClock,
    sender:
      replacements.sender ??
      createSender({ allowedOrigins: config.allowedOrigins, proxyUrl: config.proxyUrl }),
    pools,
    db,
    afterCommit: watchCommits(db),
    prepared: createPreparedDatabase(pools.prepared),
    channel: pools.channel,
    listen: (subscription, stop) => pools.listener.listen(subscription, stop),
    queue: createQueue(pools, log, { isWorker: role === 'worker' }),
    cipher: createCipher(config.secret),
    metrics: new Metrics(),
    tracing: startTracing(config, db, log),
    snippets: readSnippets,
  };
}

export async function closeContext(ctx: Context): Promise<void> {
  await (await ctx.tracing)?.close();
  await ctx.queue.close();
  ctx.sender.close();
  await ctx.db.$disconnect();
  await ctx.pools.close();
}
