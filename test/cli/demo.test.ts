import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { outcomes } from '@/lib/delivery/outcome';
import { packageRoot } from '@/lib/platform/package-root';
import { withConnection } from '@/lib/platform/database/with-connection';
import { createTestDatabase } from '../support/database';
import { reservePort } from '../support/ports';
import { spawnPostbode, type Env } from '../support/process';
import { temporaryFolder } from '../support/temporary-folder';
import { apiClient, editedProducts, runningInGroup, statusOf, type Api } from './support';

const START_MS = 180_000;
const TALLY = /[1-9]\d* verified, \d+ failed on purpose, 0 with a bad signature/;

async function machine(extra: Env = {}) {
  const dataDir = await temporaryFolder();
  const port = await reservePort();
  const env = { POSTBODE_DATA_DIR: dataDir, PORT: String(port), ...extra };
  return {
    env,
    url: `http://localhost:${port}`,
    runsPostgres: () => existsSync(join(dataDir, 'demo/postgres/postmaster.pid')),
    demo() {
      const started = spawnPostbode(['demo'], { env, detached: true });
      onTestFinished(async () => void (await started.stop()));
      return started;
    },
  };
}

function apisIn(output: string, url: string) {
  return [...output.matchAll(/pb_live_\w+/g)].map(([key]) => apiClient(url, key));
}

async function listAll(api: Api, path: string) {
  const items = [];
  let cursor = '';
  do {
    const { body } = await api('GET', `${path}?limit=200${cursor && `&cursor=${cursor}`}`);
    items.push(...body.data);
    cursor = body.next_cursor;
  } while (cursor);
  return items;
}

/** Through npm, in a process group of its own, as a terminal runs it. */
function npmRunDemo(env: Env) {
  const npm = spawn('npm', ['run', 'demo'], {
    cwd: packageRoot(),
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: true,
  });
  let output = '';
  for (const stream of [npm.stdout, npm.stderr]) stream.on('data', (text) => (output += text));
  const closed = once(npm, 'close');
  onTestFinished(async () => void (npm.kill(), await closed));
  return { group: npm.pid!, output: () => output, closed };
}

describe('postbode demo', { timeout: 3 * START_MS }, () => {
  it('shows every outcome, delivers and mails, apart from any real installation', async () => {
    const real = await createTestDatabase({ empty: true });
    onTestFinished(real.drop);
    const { demo, url } = await machine({ DATABASE_URL: real.url });
    const running = demo();
    await running.waitForOutput(TALLY, START_MS);
    await running.waitForOutput(/Mail to owner@harbourlight-travel\.example: .* paused/);

    const links = running.logs().match(/http:\S+token=\w+/g)!;
    expect(await Promise.all(links.map(statusOf))).toEqual([200, 200, 200]);

    const vendorOrigin = /with the portal inside: (\S+)/.exec(running.logs())![1]!;
    const portalLink = /<iframe src="([^"]+)"/.exec(await (await fetch(vendorOrigin)).text())![1]!;
    const policy = (await fetch(portalLink.replaceAll('&#38;', '&'))).headers;
    expect(policy.get('content-security-policy')).toContain(`frame-ancestors ${vendorOrigin}`);

    const catalog = await fetch(/\S+\/catalog\/kennmarq/.exec(running.logs())![0]);
    expect(await catalog.text()).toContain('legacy.notice');

    const apis = apisIn(running.logs(), url);
    expect(apis).toHaveLength(2);
    const events = (await Promise.all(apis.map((api) => listAll(api, '/events')))).flat();
    const seen = events.flatMap((event) => event.outcomes).map(({ outcome }) => outcome);
    expect(new Set(seen)).toEqual(new Set(outcomes));
    expect(events.some((event) => event.outcomes.length === 0)).toBe(true);

    for (const api of apis) {
      const endpoints = await api('GET', '/organizations/harbourlight-travel/endpoints');
      const paused = endpoints.body.data.find(({ status }) => status === 'paused');
      await api('POST', `/endpoints/${paused.id}/rotate-secret`, { end_overlap: true });
      expect((await api('POST', `/endpoints/${paused.id}/test`)).body.ok).toBe(true);
    }

    expect(running.logs()).not.toMatch(/"level":"error"|not published/);
    expect(await running.stop()).toBe(0);
    const tables = await withConnection(real.url, (client) =>
      client.query('SELECT FROM pg_stat_user_tables'),
    );
    expect(tables.rowCount).toBe(0);
  });

  it('starts again without building, and leaves nothing behind at Ctrl-C through npm', async () => {
    const POSTBODE_PRODUCTS = await editedProducts((product) => {
      Object.assign(product, { id: 'other', modes: ['event'], plans: { only: 20 } });
      for (const name of ['summaryMinutes', 'backlogLimit', 'translations']) delete product[name];
    });
    await rm(join(POSTBODE_PRODUCTS, 'kennmarq.json'));
    const { demo, env, url, runsPostgres } = await machine({ POSTBODE_PRODUCTS });

    const interrupted = demo();
    await interrupted.waitForOutput(/Making a day of history/, START_MS);
    expect(await interrupted.stop('SIGINT')).toBe(0);
    expect(runsPostgres()).toBe(false);

    const { group, output, closed } = npmRunDemo(env);
    await vi.waitFor(() => expect(output()).toMatch(TALLY), START_MS);
    expect(output()).not.toMatch(/Installing|Building|Making a database/);
    const [api] = apisIn(output(), url);
    expect(await listAll(api!, '/organizations')).toHaveLength(5);

    process.kill(-group, 'SIGINT');
    await closed;
    expect(runningInGroup(group)).toEqual([]);
    expect(runsPostgres()).toBe(false);
  });
});
