import { pendingMigrations } from '@/lib/platform/migrations/migrate';
import { DatabaseUnreachable } from '@/lib/platform/database/connection';
import type { Context } from '@/lib/context';

/** Rejects if the database cannot be reached. */
export async function isMigrated(ctx: Context): Promise<boolean> {
  const client = await ctx.pools.general.connect().catch((error: unknown) => {
    throw new DatabaseUnreachable(error);
  });
  try {
    return (await pendingMigrations(client)).length === 0;
  } finally {
    client.release();
  }
}
