import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { spawnPostbode } from '../support/process';
import { apiClient, editedProducts, installation } from './support';

async function installationInUse() {
  const app = await installation();
  await app.startWeb();
  const api = apiClient(app.url, await app.createKey('korzen'));
  await api('PUT', '/organizations/acme', { name: 'Acme', plan: 'pro' });
  const endpoint = { url: 'https://hooks.example.com/', mode: 'summary', summary_minutes: 5 };
  const { body } = await api('POST', '/organizations/acme/endpoints', endpoint);
  // Paused, so that no worker of these tests ever sends to that name.
  expect((await api('POST', `/endpoints/${body.id}/pause`)).status).toBe(200);
  return { app, api, endpointId: body.id };
}

describe('postbode products check', () => {
  it('lists the shipped products', async () => {
    const { code, stdout } = await spawnPostbode(['products', 'check']).exited;
    expect(code).toBe(0);
    expect(stdout).toMatch(/kennmarq \(Kennmarq\) is in order.*korzen \(Korzen\) is in order/s);
  });

  it('names the file and the field at fault', async () => {
    const folder = await editedProducts((korzen) => (korzen.timeoutSeconds = 'five'));
    const { code, stderr } = await spawnPostbode(['products', 'check', folder]).exited;
    expect(code).toBe(1);
    expect(stderr).toMatch(/^\S+korzen\.json: timeoutSeconds: .*\n$/);
  });
});

describe('a product that is in use', () => {
  it('stops start-up when its plan or mode is gone, naming who uses it', async () => {
    const { app, endpointId } = await installationInUse();
    const POSTBODE_PRODUCTS = await editedProducts((korzen) => {
      Object.assign(korzen, { plans: { trial: 10 }, modes: ['batch'] });
      delete korzen.summaryMinutes;
      delete korzen.translations;
    });

    const { code, stderr } = await app.run(['worker'], { env: { POSTBODE_PRODUCTS } });
    expect(code).toBe(1);
    expect(stderr).toMatch(/plan "pro" .* in use by organization acme\. Put it back/);
    expect(stderr).toMatch(new RegExp(`mode "summary" .* endpoint ${endpointId} of acme`));
  });

  it('stops start-up when its file is gone, until it is removed after asking', async () => {
    const { app, api } = await installationInUse();
    const other = apiClient(app.url, await app.createKey('kennmarq'));
    await other('PUT', '/organizations/acme', { name: 'Acme', plan: 'standard' });
    const env = { POSTBODE_PRODUCTS: await editedProducts(() => {}) };
    await rm(join(env.POSTBODE_PRODUCTS, 'korzen.json'));
    const remove = (input: string) => app.run(['products', 'remove', 'korzen'], { env, input });

    const refused = await app.run(['worker'], { env });
    expect(refused.stderr).toMatch(/organization acme.*`postbode products remove korzen`/);

    for (const answer of ['', 'no\n']) expect((await remove(answer)).code).toBe(1);
    expect((await api('GET', '/organizations/acme')).status).toBe(200);

    expect((await remove('korzen\n')).code).toBe(0);
    await app.startWorker({ env });
    expect((await other('GET', '/organizations/acme')).status).toBe(200);
    expect((await remove('korzen\n')).stderr).toContain('no organization or key');
  });
});
