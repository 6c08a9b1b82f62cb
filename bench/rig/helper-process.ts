import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { basename, join } from 'node:path';
import { build } from 'esbuild';
import { packageRoot } from '@/lib/platform/package-root';

export interface HelperProcess {
  pid: number;
  ask<Answer>(question: object): Promise<Answer>;
  stop(): Promise<void>;
}

/** Bundled as the product is, so that neither side pays for a TypeScript loader. */
async function bundle(source: string): Promise<string> {
  const outfile = join(packageRoot(), 'node_modules/.cache/bench', `${basename(source)}.mjs`);
  await build({
    absWorkingDir: packageRoot(),
    entryPoints: [source],
    outfile,
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
  });
  return outfile;
}

async function nextMessage(child: ChildProcess): Promise<unknown> {
  const answered = new AbortController();
  const { signal } = answered;
  const death = once(child, 'exit', { signal }).then(() => {
    throw new Error('A process of the benchmark ended before it had answered.');
  });
  const [{ reply }] = (await Promise.race([once(child, 'message'), death])) as [{ reply: unknown }];
  answered.abort();
  return reply;
}

/**
 * Runs a file that calls `answerQuestions`, trusting the certificates in the file `authority`.
 * Ask one question at a time.
 */
export async function startHelperProcess(
  source: string,
  authority: string,
): Promise<HelperProcess> {
  const child = fork(await bundle(source), {
    execArgv: [],
    env: { ...process.env, NODE_ENV: 'production', NODE_EXTRA_CA_CERTS: authority },
  });
  const exited = once(child, 'exit');
  await nextMessage(child);

  return {
    pid: child.pid ?? NaN,
    ask<Answer>(question: object) {
      child.send(question);
      return nextMessage(child) as Promise<Answer>;
    },
    async stop() {
      child.kill('SIGKILL');
      await exited;
    },
  };
}
