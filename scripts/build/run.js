import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

/** Its output goes to standard error, as `npm pack --json` and others parse standard output. */
export function run(command, args, variables = {}) {
  const env = { ...process.env, ...variables };
  const { status, error } = spawnSync(command, args, { cwd: root, env, stdio: ['ignore', 2, 2] });
  if (status === 0) return;
  console.error(`Failed: ${[command, ...args].join(' ')}`, error?.message ?? '');
  process.exit(status ?? 1);
}
