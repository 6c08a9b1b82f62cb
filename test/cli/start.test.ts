// `postbode start` on its private database.
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { reservePort } from '../support/ports';
import { spawnPostbode, type Env } from '../support/process';
import { temporaryFolder } from '../support/temporary-folder';
import { apiClient, runningInGroup, startCustomer, statusOf } from './support';

const CREATE_KEY = 'keys create --product kennmarq --environment live --role admin'.split(' ');

async function machine(extra: Env = {}) {
  const dataDir = await temporaryFolder();
  const port = await reservePort();
  const env = { POSTBODE_DATA_DIR: dataDir, PORT: String(port), ...extra };
  const pidFile = join(dataDir, 'postgres/postmaster.pid');

  return {
    port,
    url: `http://localhost:${port}`,
    postgresPid: () => (existsSync(pidFile) ? parseInt(readFileSync(pidFile, 'utf8')) : null),
    run: (args: string[]) => spawnPostbode(args, { env }).exited,
    async start() {
      const started = spawnPostbode(['start'], { env, detached: true });
      onTestFinished(async () => void (await started.stop()));
      await started.waitForOutput(/Postbode is running at/);
      return started;
    },
  };
}

describe('postbode start', () => {
  it('delivers, leaves nothing behind at Ctrl-C, and keeps its data', async () => {
    const customer = await startCustomer();
    const { url, start, run, postgresPid } = await machine(customer.env);
    const first = await start();
    expect(first.logs()).toMatch(/become its operator:\nhttp:\/\/localhost:\d+\/\S+/);
    expect(first.logs()).toContain('SMTP_URL is not set');

    const key = await run(CREATE_KEY);
    expect(key.stdout).toMatch(/^pb_live_\w+\n$/);
    const link = await run(['login-link', 'operator@example.com', '--staff', 'operator']);
    expect(link.stdout).toMatch(/^http:\/\/localhost:\d+\/\S+\n$/);
    expect(await statusOf(link.stdout)).toBe(200);

    const api = apiClient(url, key.stdout.trim());
    await customer.setUp(api);
    await customer.waitFor(await customer.publish(api));

    const second = await run(['start']);
    expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining('Another Postbode') });
    expect((await run(['secret', 'change'])).stderr).toContain('Stop all its processes first');

    expect(runningInGroup(first.child.pid!)).toHaveLength(3);
    process.kill(-first.child.pid!, 'SIGINT');
    expect((await first.exited).code).toBe(0);
    expect(runningInGroup(first.child.pid!)).toEqual([]);
    expect(postgresPid()).toBeNull();

    expect((await run(['secret', 'change'])).stdout).toContain('Re-encrypted 4 values');
    const again = await start();
    expect(again.logs()).not.toContain('become its operator');
    await customer.waitFor(await customer.publish(api));
  });

  it('replaces a part that dies, and adopts the database after its own kill -9', async () => {
    const { url, start, postgresPid } = await machine();
    const first = await start();
    const group = first.child.pid!;
    process.kill(runningInGroup(group).find(({ command }) => command === 'web')!.pid, 'SIGKILL');
    await first.waitForOutput(/The web process ended \(SIGKILL\)/);
    await vi.waitUntil(async () => (await statusOf(`${url}/readyz`)) === 200, 60_000);

    const orphan = postgresPid();
    await first.stop('SIGKILL');
    await vi.waitUntil(() => runningInGroup(group).length === 0, 30_000);
    const second = await start();
    expect(postgresPid()).toBe(orphan);
    expect(await second.stop()).toBe(0);
    expect(postgresPid()).toBeNull();
  });

  it('says that its port is taken, and stops what it had started', async () => {
    const { port, run, postgresPid } = await machine();
    const occupant = createServer().listen(port, '127.0.0.1');
    onTestFinished(() => void occupant.close());

    const { code, stderr } = await run(['start']);
    expect(code).toBe(1);
    expect(stderr).toContain(`Port ${port} is in use`);
    expect(postgresPid()).toBeNull();
  });

  it('is not needed by the short commands, even several at once', async () => {
    const { run, postgresPid } = await machine();
    const results = await Promise.all([run(CREATE_KEY), run(CREATE_KEY), run(CREATE_KEY)]);
    for (const { stdout } of results) expect(stdout).toMatch(/^pb_live_\w+\n$/);
    expect(postgresPid()).toBeNull();
  });
});
