// The procedures of docs/guides/backups.md, performed.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, inject, it, onTestFinished } from 'vitest';
import { createTestDatabase } from '../support/database';
import { temporaryFolder } from '../support/temporary-folder';
import { apiClient, installation, startCustomer } from './support';

function runProgram(name: string, ...args: string[]) {
  return promisify(execFile)(join(inject('postgres').binDir, name), args);
}

it('restores a dump of a running installation, and sends what was pending in it', async () => {
  const customer = await startCustomer();
  const original = await installation({ env: customer.env });
  const [, worker] = await Promise.all([original.startWeb(), original.startWorker()]);
  const key = await original.createKey('kennmarq');
  const api = apiClient(original.url, key);
  await customer.setUp(api);
  const delivered = await customer.publish(api);
  await customer.waitFor(delivered);
  await worker.stop();
  const pending = await customer.publish(api);

  const dump = join(await temporaryFolder(), 'postbode.dump');
  await runProgram('pg_dump', '--format=custom', `--file=${dump}`, original.databaseUrl);
  const history = (await api('GET', `/events/${delivered}`)).body;
  await original.close();

  const database = await createTestDatabase({ empty: true });
  onTestFinished(database.drop);
  await runProgram('pg_restore', '--no-owner', `--dbname=${database.url}`, dump);
  const restored = await installation({ databaseUrl: database.url, env: customer.env });
  await restored.output(['migrate']);
  await Promise.all([restored.startWeb(), restored.startWorker()]);

  await customer.waitFor(pending);
  expect(customer.verified).toEqual([delivered, pending]);
  expect((await apiClient(restored.url, key)('GET', `/events/${delivered}`)).body).toEqual(history);
});

it('changes the secret, after which only the new one starts and deliveries still verify', async () => {
  const customer = await startCustomer();
  const app = await installation({ env: customer.env });
  const web = await app.startWeb();
  const api = apiClient(app.url, await app.createKey('kennmarq'));
  await customer.setUp(api);
  const id = await customer.publish(api);

  const newSecret = 'n'.repeat(40);
  const change = (env = {}) =>
    app.run(['secret', 'change'], { env: { POSTBODE_NEW_SECRET: newSecret, ...env } });
  expect((await change()).stderr).toContain('Stop all its processes first');
  await web.stop();
  expect((await change({ POSTBODE_NEW_SECRET: '' })).stderr).toContain('Set POSTBODE_NEW_SECRET');
  expect((await change({ POSTBODE_SECRET: 'x'.repeat(32) })).stderr).toContain('is not the secret');
  expect((await change()).stdout).toContain('Re-encrypted 4 values');
  expect((await change()).stdout).toContain('Re-encrypted 0 values');

  expect((await app.run(['worker'])).stderr).toContain('is not the secret');
  await app.startWorker({ env: { POSTBODE_SECRET: newSecret } });
  await customer.waitFor(id);
});
