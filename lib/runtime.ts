import type { Config } from './config';
import { systemClock } from './infra/clock';
import { createDatabase } from './infra/database';
import { createCipher } from './infra/encryption';
import { loadProducts } from './infra/load-products';
import { createLogger } from './infra/logger';
import { Metrics } from './infra/metrics';
import { createPreparedDatabase } from './infra/prepared-database';
import { createQueue } from './infra/queue';
import { createSender } from './infra/sender/create-sender';
import { readSnippets } from './infra/snippets';
import type { Context } from './services/context';

export type ProcessRole = 'web' | 'worker' | 'cli';

export type Replacements = Partial<Pick<Context, 'clock' | 'log' | 'sender' | 'products'>>;

/** Connects to nothing yet. Once the database is migrated, call `ctx.queue.boss.start()`. */
export function createContext(
  config: Config,
  role: ProcessRole,
  replacements: Replacements = {},
): Context {
  const log = replacements.log ?? createLogger(role, config.logLevel);
  return {
    config,
    log,
    products: replacements.products ?? loadProducts(config.productsDir),
    clock: replacements.clock ?? systemClock,
    sender: replacements.sender ?? createSender({ allowedOrigins: config.allowedOrigins }),
    db: createDatabase(config.databaseUrl, log),
    prepared: createPreparedDatabase(config.databaseUrl, log),
    queue: createQueue(config.databaseUrl, log, { isWorker: role === 'worker' }),
    cipher: createCipher(config.secret),
    metrics: new Metrics(),
    snippets: readSnippets,
  };
}

export async function closeContext(ctx: Context): Promise<void> {
  await ctx.queue.close();
  ctx.sender.close();
  await Promise.all([ctx.db.$disconnect(), ctx.prepared.$disconnect()]);
}
