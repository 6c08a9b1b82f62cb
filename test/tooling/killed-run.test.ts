import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';

/** An ended process that nobody has reaped yet is still listed, in state Z. */
function isRunning(pid: number) {
  const { stdout } = spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' });
  return /^\s*[^Z\s]/.test(stdout);
}

it('leaves nothing of a test run that is killed, and spares what it did not start', async () => {
  const bystander = spawn('sleep', ['600']);
  onTestFinished(() => void bystander.kill());
  const script = join(import.meta.dirname, 'doomed-run.ts');
  const run = spawn(process.execPath, ['--import', 'tsx', script], {
    stdio: ['ignore', 'pipe', 'inherit'],
    detached: true,
  });
  const { folder, pids } = JSON.parse(String(await once(run.stdout, 'data')));
  expect(pids.map(isRunning)).toEqual([true, true]);

  process.kill(-run.pid!, 'SIGKILL');
  await vi.waitUntil(() => !existsSync(folder), 30_000);
  expect(pids.map(isRunning)).toEqual([false, false]);
  expect(isRunning(bystander.pid!)).toBe(true);
});
