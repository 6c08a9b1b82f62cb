import { createHash } from 'node:crypto';
import { describe, expect, inject, it, onTestFinished } from 'vitest';
import { migrate } from '@/lib/platform/migrations/migrate';
import { readMigrations } from '@/lib/platform/migrations/migration-files';
import { withConnection } from '@/lib/platform/database/with-connection';
import { createTestDatabase } from '../support/database';

async function database(options?: { empty: boolean }) {
  const { url, drop } = await createTestDatabase(options);
  onTestFinished(drop);
  return url;
}

async function query(url: string, sql: string) {
  return (await withConnection(url, (client) => client.query(sql))).rows;
}

function migration(name: string, sql: string) {
  return { name, sql, checksum: createHash('sha256').update(sql).digest('hex') };
}

describe('migrate', () => {
  it('applies each migration once, however many runs overlap', async () => {
    const url = await database({ empty: true });
    const runs = await Promise.all([migrate(url), migrate(url), migrate(url)]);
    expect(runs.flat()).toEqual(readMigrations().map(({ name }) => name));
    expect(await query(url, `SELECT 1 FROM pgboss.queue WHERE name = 'lane'`)).toHaveLength(1);
  });

  it('leaves nothing of a migration that fails, and applies it once mended', async () => {
    const url = await database();
    const broken = migration('next', 'CREATE TABLE notes (id int); SELECT 1 / 0');
    await expect(migrate(url, [broken])).rejects.toThrow(/next failed.*division by zero/);
    expect(await migrate(url, [migration('next', 'CREATE TABLE notes (id int)')])).toEqual([
      'next',
    ]);
  });

  it('refuses a migration that was edited after it was applied', async () => {
    const url = await database();
    await migrate(url, [migration('next', 'SELECT 1')]);
    await expect(migrate(url, [migration('next', 'SELECT 2')])).rejects.toThrow(/next has changed/);
  });

  it('refuses a database that cannot hold every character', async () => {
    const server = inject('postgres').url;
    await query(server, `CREATE DATABASE latin ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0`);
    await expect(migrate(new URL('latin', server).href)).rejects.toThrow(/encoding is LATIN1/);
  });

  // Prisma's schema cannot say this, so the schema check does not see it.
  it('makes event ids and references sort by their bytes', async () => {
    const columns = await query(
      await database(),
      `SELECT table_name || '.' || column_name AS name FROM information_schema.columns
       WHERE table_schema = 'public' AND collation_name = 'C'`,
    );
    expect(columns.map(({ name }) => name)).toEqual(
      expect.arrayContaining([
        'deliveries.event_id',
        'events.id',
        'events.idempotency_key',
        'events.refs',
        'outcomes.event_id',
      ]),
    );
  });
});
