import { pendingMigrations } from '@/lib/infra/migrations/migrate';
import { withConnection } from '@/lib/infra/with-connection';
import type { Context } from '../context';

/** Rejects if the database cannot be reached. */
export async function isMigrated(ctx: Context): Promise<boolean> {
  const pending = await withConnection(ctx.config.databaseUrl, pendingMigrations);
  return pending.length === 0;
}
