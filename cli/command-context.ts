import { readSettings, type Config, type Settings } from '@/lib/config';
import { SetupError } from '@/lib/values/setup-error';
import { refuseTransactionPooler } from '@/lib/platform/database/check-pooler';
import { createLogger } from '@/lib/platform/logger';
import { migrate } from '@/lib/platform/migrations/migrate';
import { refreshCatalog } from '@/lib/catalog';
import { closeContext, createContext, type Replacements } from '@/lib/runtime';
import type { Context } from '@/lib/context';
import { isMigrated } from '@/lib/installation';
import { borrowDatabase } from './database';
import { unlessStopped } from './stopping';

export const NOT_MIGRATED = 'The database is not migrated. Run `postbode migrate`.';

/** It logs to standard error, so that what a command prints stands alone on standard output. */
export async function withContext<Result>(
  config: Config,
  work: (ctx: Context) => Promise<Result>,
  replacements: Replacements = {},
): Promise<Result> {
  const log = createLogger('cli', config.logLevel, process.stderr);
  const ctx = createContext(config, 'cli', { log, ...replacements });
  try {
    return await work(ctx);
  } finally {
    await closeContext(ctx);
  }
}

export async function withDatabase(
  settings: Settings,
  stopping: AbortSignal,
  work: (ctx: Context) => Promise<void>,
): Promise<void> {
  const database = await borrowDatabase(settings, stopping);
  try {
    await unlessStopped(refuseTransactionPooler(database.config.databaseUrl), stopping);
    await withContext(database.config, (ctx) => unlessStopped(work(ctx), stopping));
  } finally {
    await database.close();
  }
}

/** The private database is migrated as needed. One of the operator's is only when they say so. */
export function withMigratedDatabase(
  stopping: AbortSignal,
  work: (ctx: Context, settings: Settings) => Promise<void>,
  settings: Settings = readSettings(),
): Promise<void> {
  return withDatabase(settings, stopping, async (ctx) => {
    if (!(await isMigrated(ctx))) {
      if (settings.databaseUrl !== null) throw new SetupError(NOT_MIGRATED);
      await migrate(ctx.config.databaseUrl);
    }
    await refreshCatalog(ctx);
    await work(ctx, settings);
  });
}
