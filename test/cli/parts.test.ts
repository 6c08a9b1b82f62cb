// `postbode migrate`, `web` and `worker` on an operator's database.
import { once } from 'node:events';
import { request } from 'node:http';
import { describe, expect, inject, it, onTestFinished, vi } from 'vitest';
import { createTestDatabase } from '../support/database';
import { reservePort } from '../support/ports';
import { spawnPostbode } from '../support/process';
import { apiClient, installation, startCustomer, statusOf } from './support';

describe('the parts of a deployment', () => {
  it('listen at once, and are ready once the database is migrated', async () => {
    const database = await createTestDatabase({ empty: true });
    onTestFinished(database.drop);
    const [port, workerPort] = [await reservePort(), await reservePort()];
    const env = { PORT: String(port), POSTBODE_WORKER_PORT: String(workerPort) };
    const { spawn, output, url } = await installation({ databaseUrl: database.url, env });
    const workerHealth = `http://localhost:${workerPort}/healthz`;

    const parts = [spawn(['web']), spawn(['worker'])];
    for (const part of parts) await part.waitForOutput(/Run `postbode migrate`/);
    expect(await statusOf(`${url}/healthz`)).toBe(200);
    expect(await statusOf(`${url}/readyz`)).toBe(503);
    expect(await statusOf(workerHealth)).toBe(503);

    expect(await output(['migrate'])).toMatch(/^Applied \d+_init\n/);
    expect(await output(['migrate'])).toBe('The database is up to date.');
    for (const part of parts) await part.ready();
    expect(await statusOf(`${url}/readyz`)).toBe(200);
    await vi.waitUntil(async () => (await statusOf(workerHealth)) === 200, 20_000);
    expect(await Promise.all(parts.map((part) => part.stop()))).toEqual([0, 0]);
  });

  it('wait for a database that is not there, and still stop cleanly', async () => {
    const databaseUrl = new URL('not_created_yet', inject('postgres').url).href;
    const worker = (await installation({ databaseUrl })).spawn(['worker']);
    await worker.waitForOutput(/not_created_yet.* does not exist/);
    expect(await worker.stop()).toBe(0);
  });

  it('answer a client that offers HTTP/2, also once the dashboard has been opened', async () => {
    const app = await installation();
    await app.startWeb();
    const key = await app.createKey('kennmarq');
    await apiClient(app.url, key)('PUT', '/organizations/acme', { name: 'Acme', plan: 'standard' });
    expect(await statusOf(`${app.url}/sign-in`)).toBe(200);

    const publishing = request(`${app.url}/api/v1/events`, {
      method: 'POST',
      signal: AbortSignal.timeout(20_000),
      headers: {
        Authorization: `Bearer ${key}`,
        'Content-Type': 'application/json',
        Connection: 'Upgrade, HTTP2-Settings',
        Upgrade: 'h2c',
        'HTTP2-Settings': 'AAMAAABkAAQCAAAAAAIAAAAA',
      },
    });
    const event = { organization: 'acme', type: 'mark.completed', data: { mark_id: 'mark_1' } };
    const [response] = await once(publishing.end(JSON.stringify(event)), 'response');
    expect(response.resume().statusCode).toBe(202);
  });

  it('finish the attempt in hand on SIGTERM', async () => {
    const customer = await startCustomer();
    const app = await installation({ env: customer.env });
    const [, worker] = await Promise.all([app.startWeb(), app.startWorker()]);
    const api = apiClient(app.url, await app.createKey('kennmarq'));
    await customer.setUp(api);
    customer.answer = async () => {
      worker.child.kill('SIGTERM');
      await worker.waitForOutput(/Stopping/);
      return 200;
    };

    const id = await customer.publish(api);
    expect((await worker.exited).code).toBe(0);
    expect((await api('GET', `/events/${id}`)).body.outcomes[0].outcome).toBe('delivered');
  });

  it.each(['web', 'worker', 'start'])('%s stops on a wrong secret', async (command) => {
    const app = await installation({ env: { PORT: String(await reservePort()) } });
    await app.createKey('korzen');
    const { code, stderr } = await app.run([command], { env: { POSTBODE_SECRET: 'x'.repeat(32) } });
    expect(code).toBe(1);
    expect(stderr).toMatch(/^POSTBODE_SECRET is not the secret/m);
  });

  it('stop on a wrong password, without printing it', async () => {
    const url = Object.assign(new URL(inject('postgres').url), { password: 'hunter2' });
    const { code, stdout, stderr } = await (
      await installation({ databaseUrl: url.href })
    ).run(['worker']);
    expect(code).toBe(1);
    expect(stderr).toContain('password authentication failed');
    expect(stdout + stderr).not.toContain('hunter2');
  });

  it('say what they need without DATABASE_URL', async () => {
    const { code, stderr } = await spawnPostbode(['worker']).exited;
    expect(code).toBe(1);
    expect(stderr).toContain('needs DATABASE_URL');
  });

  it('load Next only in the web process', async () => {
    const app = await installation({ env: { NODE_DEBUG: 'module' } });
    const [web, worker] = await Promise.all([app.startWeb(), app.startWorker()]);
    const command = await app.run(['login-link', 'support@example.com', '--staff', 'support']);
    expect((await fetch(`${web.url}/sign-in`)).status).toBe(200);
    const loadsNext = (log: string) => log.includes('node_modules/next/');
    expect([web.logs(), worker.logs(), command.stderr].map(loadsNext)).toEqual([
      true,
      false,
      false,
    ]);
  });
});
