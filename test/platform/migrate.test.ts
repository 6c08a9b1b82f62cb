import { createHash } from 'node:crypto';
import { describe, expect, inject, it, onTestFinished } from 'vitest';
import { migrate } from '@/lib/platform/migrations/migrate';
import { readMigrations } from '@/lib/platform/migrations/migration-files';
import { createHostedDatabase, createTestDatabase, runSql } from '../support/database';

async function database(options?: { empty: boolean }) {
  const { url, drop } = await createTestDatabase(options);
  onTestFinished(drop);
  return url;
}

function migration(name: string, sql: string) {
  return { name, sql, checksum: createHash('sha256').update(sql).digest('hex') };
}

describe('migrate', () => {
  it('applies each migration once, however many runs overlap', async () => {
    const url = await database({ empty: true });
    const runs = await Promise.all([migrate(url), migrate(url), migrate(url)]);
    expect(runs.flat()).toEqual(readMigrations().map(({ name }) => name));
    expect(await runSql(url, `SELECT 1 FROM pgboss.queue WHERE name = 'prune'`)).toHaveLength(1);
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
    await runSql(server, `CREATE DATABASE latin ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0`);
    await expect(migrate(new URL('latin', server).href)).rejects.toThrow(/encoding is LATIN1/);
  });

  it('names the grants that its role lacks, and needs no others', async () => {
    const { name, url, adminUrl } = await createHostedDatabase();
    const grants = [
      `GRANT USAGE, CREATE ON SCHEMA public TO ${name};`,
      `GRANT CREATE ON DATABASE ${name} TO ${name};`,
    ].join('\n');
    await expect(migrate(url)).rejects.toThrow(grants);
    await runSql(adminUrl, grants);
    expect(await migrate(url)).toHaveLength(readMigrations().length);
  });

  it('needs nothing outside a schema that its role owns', async () => {
    const { name, url, adminUrl } = await createHostedDatabase();
    await runSql(adminUrl, `CREATE SCHEMA hooks AUTHORIZATION ${name}`);
    expect(await migrate(`${url}?schema=hooks`)).toHaveLength(readMigrations().length);
  });

  it('starts no empty installation beside one that was made when ?schema= was ignored', async () => {
    const url = await database({ empty: true });
    await migrate(url, readMigrations().slice(0, 1));
    await expect(migrate(`${url}?schema=hooks`)).rejects.toThrow(/take the schema out/);
  });

  // Prisma's schema cannot say this, so the schema check does not see it.
  it('makes event ids and references sort by their bytes', async () => {
    const columns = await runSql(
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
