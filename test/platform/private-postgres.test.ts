import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import {
  runningPrivatePostgresUrl,
  startPrivatePostgres,
} from '@/lib/platform/postgres/private-postgres';
import { withConnection } from '@/lib/platform/database/with-connection';
import { temporaryFolder } from '../support/temporary-folder';

async function query(url: string, sql: string) {
  return (await withConnection(url, (client) => client.query(sql))).rows;
}

async function start() {
  const dataDir = join(await temporaryFolder(), "a folder's name");
  const postgres = await startPrivatePostgres(dataDir);
  onTestFinished(postgres.stop);
  return { dataDir, postgres };
}

describe('the private PostgreSQL', () => {
  it('is durable, in UTF-8, and closed to all who lack its password', async () => {
    const { dataDir, postgres } = await start();
    const [settings] = await query(
      postgres.url,
      `SELECT current_setting('fsync') AS fsync, current_setting('synchronous_commit') AS commit,
              current_setting('listen_addresses') AS addresses,
              current_setting('unix_socket_directories') AS sockets, lower('MÜLLER') AS folded`,
    );
    expect(settings).toEqual({
      fsync: 'on',
      commit: 'on',
      addresses: '127.0.0.1',
      sockets: '',
      folded: 'müller',
    });

    const guess = Object.assign(new URL(postgres.url), { password: 'postbode' });
    await expect(query(guess.href, 'SELECT 1')).rejects.toThrow('password authentication failed');
    expect((await stat(join(dataDir, 'postgres-password'))).mode & 0o077).toBe(0);
  });

  it('keeps what was committed through a crash and through a restart', async () => {
    const { dataDir, postgres } = await start();
    await query(postgres.url, `CREATE TABLE notes AS SELECT 'kept' AS note`);
    await postgres.halt('immediate');
    expect(await runningPrivatePostgresUrl(dataDir)).toBeNull();
    await postgres.resume();
    expect(await query(postgres.url, 'TABLE notes')).toEqual([{ note: 'kept' }]);

    await postgres.stop();
    const again = await startPrivatePostgres(dataDir);
    onTestFinished(again.stop);
    expect(await query(again.url, 'TABLE notes')).toEqual([{ note: 'kept' }]);
  });

  it('refuses a second owner of its folder, but tells others its URL', async () => {
    const { dataDir, postgres } = await start();
    await expect(startPrivatePostgres(dataDir)).rejects.toThrow('Another Postbode is using');
    expect(await runningPrivatePostgresUrl(dataDir)).toBe(postgres.url);
  });
});
