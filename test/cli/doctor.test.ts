import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { createTestDatabase } from '../support/database';
import { startMailServer } from '../support/mail-server';
import { spawnPostbode } from '../support/process';
import { temporaryFolder } from '../support/temporary-folder';
import { installation } from './support';

describe('postbode doctor', () => {
  it('passes a sound installation, and names each part that fails', async () => {
    const mail = await startMailServer();
    onTestFinished(mail.stop);
    const app = await installation({ env: { SMTP_URL: mail.url } });
    const worker = await app.startWorker();
    expect(await app.output(['doctor'])).toMatch(/^(ok .*\n){7}ok +worker +1 running$/);

    await worker.stop();
    await mail.stop();
    const { code, stdout } = await app.run(['doctor'], {
      env: { POSTBODE_SECRET: 'x'.repeat(32) },
    });
    expect(code).toBe(1);
    expect(stdout).toMatch(/FAIL +mail .*Check SMTP_URL/);
    expect(stdout).toMatch(/FAIL +secret .*Set it to the one used before/);
    expect(stdout).toMatch(/FAIL +worker .*Run `postbode worker`/);
  });

  it('tells a database that is not migrated from one that is not there', async () => {
    const database = await createTestDatabase({ empty: true });
    const app = await installation({ databaseUrl: database.url });
    expect((await app.run(['doctor'])).stdout).toMatch(/FAIL +migrations .*`postbode migrate`/);
    await database.drop();
    expect((await app.run(['doctor'])).stdout).toMatch(/FAIL +database .*Check DATABASE_URL/);
  });

  it('names faulty settings', async () => {
    const { code, stdout } = await spawnPostbode(['doctor'], { env: { PORT: 'web' } }).exited;
    expect(code).toBe(1);
    expect(stdout).toMatch(/FAIL +settings +PORT must be/);
  });

  it('makes no database where there is none', async () => {
    const dataDir = join(await temporaryFolder(), 'data');
    const { stdout } = await spawnPostbode(['doctor'], { env: { POSTBODE_DATA_DIR: dataDir } })
      .exited;
    expect(stdout).toMatch(/FAIL +database +There is none/);
    expect(existsSync(dataDir)).toBe(false);
  });
});
