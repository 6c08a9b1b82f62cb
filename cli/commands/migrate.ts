import { readSettings } from '@/lib/config';
import { migrate } from '@/lib/platform/migrations/migrate';
import { withDatabase } from '../command-context';

export function migrateDatabase(stopping: AbortSignal): Promise<void> {
  return withDatabase(readSettings(), stopping, async (ctx) => {
    for (const name of await migrate(ctx.config.databaseUrl)) console.log(`Applied ${name}`);
    console.log('The database is up to date.');
  });
}
