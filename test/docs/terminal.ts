// A reader's terminal: the variables that one command sets are there for the next.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished } from 'vitest';
import type { Env } from '../support/process';
import { temporaryFolder } from '../support/temporary-folder';

export type Terminal = Awaited<ReturnType<typeof openTerminal>>;

/** `env` is read anew for each command, so a test can add what the reader is told to set. */
export async function openTerminal(folder: string, env: Env) {
  const home = await temporaryFolder();
  const variables = join(home, 'variables');
  await writeFile(variables, '');
  // Without this, a call that is refused would pass as a command that worked.
  await writeFile(join(home, '.curlrc'), 'silent\nshow-error\nfail-with-body\n');

  const start = `set -o allexport -o errexit -o pipefail\nsource '${variables}'\n`;
  const options = () => ({
    cwd: folder,
    env: { ...env, HOME: home } as unknown as NodeJS.ProcessEnv,
  });
  // What the test gives is not saved, or a later change to it would be undone.
  const save = () => `unset ${Object.keys(env).join(' ')}\nexport -p > '${variables}'`;
  let backgroundOutput = '';

  return {
    folder,
    backgroundOutput: () => backgroundOutput,

    async run(command: string) {
      const running = promisify(execFile)('bash', ['-c', start + command + save()], options());
      const { stdout } = await running.catch((error: Error & { stdout: string }) => {
        throw new Error(error.message + error.stdout);
      });
      return stdout;
    },

    /** It must go on running until the test has finished. */
    runInBackground(command: string) {
      const child = spawn('bash', ['-c', `${start}exec ${command}`], options());
      const ended = once(child, 'close');
      for (const stream of [child.stdout, child.stderr]) {
        stream.setEncoding('utf8').on('data', (text: string) => (backgroundOutput += text));
      }
      onTestFinished(async () => {
        const earlyExitCode = child.exitCode;
        child.kill();
        await ended;
        expect(earlyExitCode, backgroundOutput).toBeNull();
      });
    },
  };
}
