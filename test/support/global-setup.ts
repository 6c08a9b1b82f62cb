// One private cluster for the run, with a migrated database that each test clones.
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { migrate } from '@/lib/platform/migrations/migrate';
import { startPrivatePostgres } from '@/lib/platform/postgres/private-postgres';
import { withConnection } from '@/lib/platform/database/with-connection';
import { startRun } from './run';

const TEMPLATE = 'migrated';

/** These databases do not outlive the run. Tests of durability start a cluster of their own. */
const throwawaySettings = { fsync: 'off', full_page_writes: 'off', max_connections: '500' };

/** It sorts by language, as most production databases do, so that no query relies on byte order. */
async function createTemplate(serverUrl: string) {
  await withConnection(serverUrl, async (client) => {
    const icu = await client.query(`
      SELECT 1 FROM pg_collation
      WHERE collprovider = 'i' AND current_setting('server_version_num')::int >= 150000 LIMIT 1`);
    const locale = icu.rowCount === 0 ? '' : `LOCALE_PROVIDER icu ICU_LOCALE 'en'`;
    await client.query(`CREATE DATABASE ${TEMPLATE} TEMPLATE template0 ${locale}`);
  });
  await migrate(new URL(TEMPLATE, serverUrl).href);
}

export default async function setup(project: TestProject) {
  const run = await startRun();
  try {
    const postgres = await startPrivatePostgres(join(run.folder, 'cluster'), throwawaySettings);
    await createTemplate(postgres.url);
    project.provide('postgres', { url: postgres.url, binDir: postgres.binDir, template: TEMPLATE });
  } catch (error) {
    await run.end();
    throw error;
  }
  return run.end;
}
