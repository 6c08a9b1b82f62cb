// Runs `postbode web` and `postbode worker` as children of `postbode start` or `postbode demo`.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { variablesWith, type Config, type Variables } from '@/lib/config';
import { SetupError } from '@/lib/values/setup-error';
import { SECOND } from '@/lib/values/time';
import { packageRoot } from '@/lib/platform/package-root';
import { pause, untilStopped } from './stopping';

const RESTART_DELAY_MS = SECOND;

export interface PartsOptions {
  /** Settings that differ from this process's environment. */
  variables?: Variables;
  dev?: boolean;
}

/** Resolves once the part has ended after a stop. It rejects if the part was never ready. */
async function keepRunning(
  args: string[],
  env: NodeJS.ProcessEnv,
  stopping: AbortSignal,
  onReady: () => void,
): Promise<void> {
  let wasReady = false;
  while (!stopping.aborted) {
    const child = fork(join(packageRoot(), 'bin', 'postbode.js'), args, {
      env,
      stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
    });
    const terminate = (): boolean => child.kill('SIGTERM');
    stopping.addEventListener('abort', terminate);
    child.once('message', () => {
      wasReady = true;
      onReady();
    });
    await once(child, 'exit');
    stopping.removeEventListener('abort', terminate);

    // A Ctrl-C may end the child before this process has seen it.
    if (!(await pause(RESTART_DELAY_MS, stopping))) return;
    if (!wasReady) throw new SetupError(`The ${args[0]} process could not start.`);
    const end = child.signalCode ?? `exit code ${child.exitCode}`;
    console.error(`The ${args[0]} process ended (${end}), and is started again.`);
  }
}

/**
 * Calls `whileRunning` once both parts are ready, and returns when they have ended after a stop.
 * Its signal also aborts when a part fails.
 */
export async function runParts(
  config: Config,
  { variables, dev = false }: PartsOptions,
  stopping: AbortSignal,
  whileRunning: (ending: AbortSignal) => Promise<void>,
): Promise<void> {
  const { databaseUrl, secret } = config;
  const env = variablesWith({ ...variables, DATABASE_URL: databaseUrl, POSTBODE_SECRET: secret });
  const failed = new AbortController();
  const ending = AbortSignal.any([stopping, failed.signal]);

  const runs: Promise<void>[] = [];
  const readiness = [dev ? ['web', '--dev'] : ['web'], ['worker']].map(
    (args) => new Promise<void>((onReady) => runs.push(keepRunning(args, env, ending, onReady))),
  );

  async function accompany(): Promise<void> {
    await Promise.race([Promise.all(readiness), untilStopped(ending)]);
    if (!ending.aborted) await whileRunning(ending);
  }

  const tasks = [...runs, accompany()];
  await Promise.all(tasks.map((task) => task.catch((error: unknown) => failed.abort(error))));
  failed.signal.throwIfAborted();
}
