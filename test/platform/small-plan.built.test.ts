import { expect, it, onTestFinished } from 'vitest';
import { apiClient } from '../support/api';
import { createHostedDatabase, runSql } from '../support/database';
import { startDatabaseProxy } from '../support/database-proxy';
import { createInstallation } from '../support/installation';
import { reservePort } from '../support/ports';
import { PATIENCE } from './hosted';

it('runs start and doctor on a plan of 20 connections, and stops when that goes silent', async () => {
  const { name, url, adminUrl } = await createHostedDatabase();
  // PostgreSQL keeps 3 of the 20 for its superuser.
  await runSql(adminUrl, `ALTER ROLE ${name} CONNECTION LIMIT 17`);
  await runSql(adminUrl, `GRANT CREATE ON DATABASE ${name} TO ${name}`);
  const proxy = await startDatabaseProxy(url);
  onTestFinished(proxy.close);
  const workerPort = await reservePort();
  const port = await reservePort();
  const workerHealth = `http://127.0.0.1:${workerPort}/healthz`;
  const app = await createInstallation({
    databaseUrl: `${proxy.url}?schema=hooks`,
    env: { PORT: String(port), POSTBODE_WORKER_PORT: String(workerPort) },
  });
  onTestFinished(app.close);

  const running = app.spawn(['start']);
  await running.waitForOutput(/Postbode is running/);
  const api = apiClient(app.url, await app.createKey('kennmarq'));
  let doctor: Awaited<ReturnType<typeof app.run>> | undefined;
  void app.run(['doctor']).then((result) => (doctor = result));

  async function keepBusy(organization: string) {
    const data = { mark_id: organization, request_id: organization };
    do {
      const put = await api.put(`/organizations/${organization}`, {
        name: organization,
        plan: 'standard',
      });
      const sent = await api.post('/events', { organization, type: 'mark.completed', data });
      expect([put.status < 300, sent.status], put.text + sent.text).toEqual([true, 202]);
    } while (doctor === undefined);
  }
  await Promise.all(Array.from({ length: 30 }, (_, n) => keepBusy(`customer-${n}`)));
  expect(doctor?.code, doctor?.stdout).toBe(0);
  expect(app.logs()).not.toContain('too many connections');

  const health = () =>
    Promise.all([`${app.url}/readyz`, workerHealth].map(async (at) => (await fetch(at)).status));
  await expect.poll(health, PATIENCE).toEqual([200, 200]);
  proxy.goAway();
  expect(await health()).toEqual([503, 503]);
  expect(await running.stop()).toBe(0);
});
