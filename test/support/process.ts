// One run of the built `postbode` command.
import { fork } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { packageRoot } from '@/lib/platform/package-root';

export type Env = Record<string, string | undefined>;

export interface ProcessOptions {
  env?: Env;
  /** Typed on its standard input. */
  input?: string;
  /** Leads a process group, so that a test can signal all of it as a terminal does. */
  detached?: boolean;
  /** Options for Node itself. */
  execArgv?: string[];
}

export type PostbodeProcess = ReturnType<typeof spawnPostbode>;

/** It gets only the given settings, whatever the shell that runs the tests has set. */
export function spawnPostbode(
  args: string[],
  { env, input, detached, execArgv = [] }: ProcessOptions = {},
) {
  const child = fork(join(packageRoot(), 'bin/postbode.js'), args, {
    env: {
      PATH: process.env.PATH,
      TMPDIR: process.env.TMPDIR,
      ...env,
    } as unknown as NodeJS.ProcessEnv,
    execArgv,
    silent: true,
    detached,
  });
  child.stdin!.on('error', () => {}).end(input);

  let stdout = '';
  let stderr = '';
  child.stdout!.setEncoding('utf8').on('data', (text: string) => (stdout += text));
  child.stderr!.setEncoding('utf8').on('data', (text: string) => (stderr += text));
  const logs = () => stdout + stderr;
  /** A process that a signal ended has no exit code. */
  const hasEnded = () => child.exitCode !== null || child.signalCode !== null;

  const exited = new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve) => {
    child.once('close', (code) => resolve({ code, stdout, stderr }));
  });
  const saidReady = new Promise((resolve) => child.once('message', resolve));

  return {
    child,
    logs,
    hasEnded,
    exited,

    /** For `web` and `worker`, which tell their parent. */
    async ready() {
      await Promise.race([saidReady, exited]);
      if (hasEnded()) throw new Error(`postbode ${args.join(' ')} ended:\n${logs()}`);
    },

    async waitForOutput(pattern: RegExp, timeoutMs = 90_000) {
      const deadline = Date.now() + timeoutMs;
      for (;;) {
        const match = pattern.exec(logs());
        if (match !== null) return match;
        if (hasEnded() || Date.now() > deadline) throw new Error(`No ${pattern} in:\n${logs()}`);
        await sleep(50);
      }
    },

    /** Resolves to the exit code, which is null if the signal ended it. */
    async stop(signal: NodeJS.Signals = 'SIGTERM') {
      child.kill(signal);
      // A frozen process would never see the signal.
      child.kill('SIGCONT');
      return (await exited).code;
    },
  };
}
