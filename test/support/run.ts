import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmod, mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/**
 * Makes a folder the TMPDIR of this process and of all that it starts from now on. However this
 * process ends, a sweeper then ends what it had started, and removes the folder.
 */
export async function startRun() {
  const folder = await mkdtemp(join(tmpdir(), 'postbode-run-'));
  // PostgreSQL may run under another account, which has to pass through.
  await chmod(folder, 0o711);

  // Detached, so that a signal to the whole process group does not reach it.
  const sweeper = spawn(process.execPath, [join(import.meta.dirname, 'sweeper.js'), folder], {
    stdio: ['pipe', 'ignore', 'inherit'],
    detached: true,
  });
  const swept = once(sweeper, 'exit');
  process.env.TMPDIR = folder;

  async function end() {
    sweeper.stdin.end();
    await swept;
  }

  return { folder, end };
}
