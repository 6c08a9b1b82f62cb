import { pendingMigrations } from '@/lib/platform/migrations/migrate';
import { withConnection } from '@/lib/platform/database/with-connection';
import type { Context } from '@/lib/context';

/** Rejects if the database cannot be reached. */
export async function isMigrated(ctx: Context): Promise<boolean> {
  const pending = await withConnection(ctx.config.databaseUrl, pendingMigrations);
  return pending.length === 0;
}
