// The one installation on which all guides are followed, with a folder that is like a checkout.
import { cp, mkdir, mkdtemp, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { expect, inject } from 'vitest';
import { startReceiver, type Received } from '@/cli/receiver';
import { packageRoot } from '@/lib/platform/package-root';
import { apiClient } from '../cli/support';
import { createTestDatabase } from '../support/database';
import { startInstallation } from '../support/installation';
import { reservePort } from '../support/ports';
import type { Env } from '../support/process';
import { eventually } from './follow-guide';

export type Site = Awaited<ReturnType<typeof openSite>>;

async function changeKennmarq(folder: string, changes: object) {
  const file = join(folder, 'products/kennmarq.json');
  const product = JSON.parse(await readFile(file, 'utf8'));
  await writeFile(file, JSON.stringify({ ...product, ...changes }));
}

async function makeCheckout() {
  const folder = await mkdtemp(join(tmpdir(), 'postbode-guides-'));
  await mkdir(join(folder, 'bin'));
  await symlink(join(packageRoot(), 'bin/postbode.js'), join(folder, 'bin/postbode'));
  await cp(join(packageRoot(), 'products'), join(folder, 'products'), { recursive: true });
  // However slow the machine is, no attempt then times out, and no retry comes unasked.
  await changeKennmarq(folder, { timeoutSeconds: 60, retryDelaysSeconds: [3600] });
  return folder;
}

export async function openSite() {
  const folder = await makeCheckout();
  const receiver = { requests: [] as Received[], answer: (_request: Received): number => 200 };
  const server = await startReceiver(0, async (request) => {
    receiver.requests.push(request);
    return { status: receiver.answer(request), text: '' };
  });
  const listenPort = await reservePort();
  const outbox = await createTestDatabase({ empty: true });
  const spare = await createTestDatabase({ empty: true });
  const app = await startInstallation({
    env: {
      POSTBODE_PRODUCTS: join(folder, 'products'),
      POSTBODE_ALLOWED_ORIGINS: `${server.origin},http://127.0.0.1:${listenPort}`,
      POSTBODE_METRICS_TOKEN: 'metrics-token',
    },
  });
  const key = await app.createKey('kennmarq');
  const api = apiClient(app.url, key);

  /** What a reader has before the first guide. */
  const settings: Env = {
    ...app.env,
    PATH: [join(folder, 'bin'), inject('postgres').binDir, process.env.PATH].join(delimiter),
    TMPDIR: process.env.TMPDIR,
  };
  /** What the first guide leaves, and what the others tell the reader to set. */
  const env: Env = {
    ...settings,
    POSTBODE_KEY: key,
    POSTBODE_URL: app.url,
    API: `${app.url}/api/v1`,
    OUTBOX_DATABASE_URL: outbox.url,
    NEW_DATABASE_URL: spare.url,
  };

  async function removeAcme() {
    await api('DELETE', '/organizations/acme');
    receiver.requests = [];
    receiver.answer = () => 200;
  }

  const readEvent = async (id: string) => (await api('GET', `/events/${id}`)).body;

  return {
    folder,
    settings,
    env,
    api,
    apiOf: async (product: string) => apiClient(app.url, await app.createKey(product)),
    receiver,
    ports: { web: app.web.port, receiver: Number(new URL(server.origin).port) },
    /** For the first guide, whose receiver is `postbode listen`. */
    listenPort,
    removeAcme,
    readEvent,
    changeKennmarq: (changes: object) => changeKennmarq(folder, changes),

    /** Gives Acme one endpoint and no history, so that no guide depends on another. */
    async renewAcme(endpointSettings: object = {}) {
      await removeAcme();
      await api('PUT', '/organizations/acme', { name: 'Acme', plan: 'standard' });
      const endpoint = { url: server.origin, ...endpointSettings };
      env.ENDPOINT = (await api('POST', '/organizations/acme/endpoints', endpoint)).body.id;
    },

    /** Resolves to the event once it has this outcome. */
    async publish(outcome: string, { type = 'mark.completed', markId = 'mark_1' } = {}) {
      const event = { organization: 'acme', type, data: { mark_id: markId } };
      const { id } = (await api('POST', '/events', event)).body;
      return eventually(async () => {
        const stored = await readEvent(id);
        expect(stored.outcomes).toMatchObject([{ outcome }]);
        return stored as { id: string; received_at: string };
      });
    },

    async close() {
      await app.close();
      server.close();
      await Promise.all([outbox.drop(), spare.drop(), rm(folder, { recursive: true })]);
    },
  };
}
