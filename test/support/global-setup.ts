// One private cluster for the run, with a migrated database that each test clones.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { migrate } from '@/lib/platform/migrations/migrate';
import { startPrivatePostgres } from '@/lib/platform/postgres/private-postgres';
import { withConnection } from '@/lib/platform/database/with-connection';

declare module 'vitest' {
  interface ProvidedContext {
    postgres: { url: string; binDir: string; template: string };
  }
}

const TEMPLATE = 'migrated';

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
  const dataDir = await mkdtemp(join(tmpdir(), 'postbode-test-'));
  // These databases do not outlive the run. Tests of durability start a cluster of their own.
  const postgres = await startPrivatePostgres(dataDir, { fsync: 'off', max_connections: '500' });

  async function teardown() {
    await postgres.stop();
    await rm(dataDir, { recursive: true });
  }

  try {
    await createTemplate(postgres.url);
  } catch (error) {
    await teardown();
    throw error;
  }
  project.provide('postgres', { url: postgres.url, binDir: postgres.binDir, template: TEMPLATE });
  return teardown;
}
