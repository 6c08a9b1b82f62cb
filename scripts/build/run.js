import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

class StepFailed extends Error {}

/**
 * Shows the command's output only if it fails. That goes to standard error, as `npm pack --json`
 * and others parse standard output.
 */
export function run(command, args, variables = {}) {
  const { status, signal, error, stdout, stderr } = spawnSync(command, args, {
    cwd: root,
    env: { ...process.env, ...variables },
    stdio: ['ignore', 'pipe', 'pipe'],
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  if (status === 0) return;

  const cause = error?.message ?? signal ?? `exit code ${status}`;
  const summary = `Failed (${cause}): ${[command, ...args].join(' ')}`;
  throw new StepFailed([stdout, stderr, summary].filter(Boolean).join('\n'));
}

/** Ends without a stack trace, and without process.exit(), which would cut a long output short. */
export function reportFailure(error) {
  if (!(error instanceof StepFailed)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
