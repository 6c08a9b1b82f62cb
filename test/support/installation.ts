// The built product on one database, as an operator would run it.
import { withContext } from '@/cli/command-context';
import { deployedConfig } from '@/cli/database';
import { systemActor } from '@/lib/access';
import { refreshCatalog } from '@/lib/catalog';
import { readSettings } from '@/lib/config';
import type { Context } from '@/lib/context';
import { createKey, createLoginLink } from '@/lib/identity';
import { applyProductIfNew, checkSecret } from '@/lib/installation';
import { reservePort } from './ports';
import { spawnPostbode, type Env, type PostbodeProcess, type ProcessOptions } from './process';

export interface InstallationOptions {
  /** By default a fresh, migrated test database, which `close` drops. */
  databaseUrl?: string;
  env?: Env;
}

interface PartOptions {
  env?: Env;
  /** By default a free one. Give it to put a process in the place of one that ended. */
  port?: number;
}

export type Installation = Awaited<ReturnType<typeof createInstallation>>;

/** A web process or a worker. The worker's `url` serves its health and metrics. */
export type Part = PostbodeProcess & { port: number; url: string };

async function databaseFor(url: string | undefined) {
  if (url !== undefined) return { url, drop: async () => {} };
  // Loaded only here, as the benchmark runs without vitest.
  const { createTestDatabase } = await import('./database');
  return createTestDatabase();
}

/** Starts no process yet. */
export async function createInstallation(options: InstallationOptions = {}) {
  const database = await databaseFor(options.databaseUrl);
  const firstPort = Number(options.env?.PORT ?? (await reservePort()));
  const env = {
    DATABASE_URL: database.url,
    POSTBODE_SECRET: 'the secret of an installation under test',
    PUBLIC_URL: `http://localhost:${firstPort}`,
    ...options.env,
  };
  const processes: PostbodeProcess[] = [];
  let isFirstPortTaken = false;

  function spawn(args: string[], own: ProcessOptions = {}) {
    const started = spawnPostbode(args, { ...own, env: { ...env, ...own.env } });
    processes.push(started);
    return started;
  }

  async function startPart(name: string, portName: string, own: PartOptions): Promise<Part> {
    const port = own.port ?? (await reservePort());
    const started = spawn([name], { env: { [portName]: String(port), ...own.env } });
    await started.ready();
    return { ...started, port, url: `http://localhost:${port}` };
  }

  /** Runs a command that must succeed, and returns its standard output. */
  async function output(args: string[]) {
    const { code, stdout, stderr } = await spawn(args).exited;
    if (code !== 0) throw new Error(`postbode ${args.join(' ')} exited with ${code}:\n${stderr}`);
    return stdout.trim();
  }

  /** Does what a short command does, without the second that a process takes to start. */
  async function asCommand<Result>(work: (ctx: Context) => Promise<Result>) {
    return withContext(await deployedConfig(readSettings(env)), async (ctx) => {
      await checkSecret(ctx);
      await refreshCatalog(ctx);
      return work(ctx);
    });
  }

  return {
    /** PUBLIC_URL, which by default is where the first web process listens. */
    url: env.PUBLIC_URL,
    databaseUrl: database.url,
    env,
    spawn,
    output,
    run: (args: string[], own?: ProcessOptions) => spawn(args, own).exited,
    logs: () => processes.map((started) => started.logs()).join(''),

    startWeb(own: PartOptions = {}) {
      const port = own.port ?? (isFirstPortTaken ? undefined : firstPort);
      isFirstPortTaken = true;
      return startPart('web', 'PORT', { ...own, port });
    },
    startWorker: (own: PartOptions = {}) => startPart('worker', 'POSTBODE_WORKER_PORT', own),

    createKey(product: string, environment = 'live', role = 'admin') {
      return asCommand(async (ctx) => {
        await applyProductIfNew(ctx, product);
        return (await createKey(ctx, systemActor, { product, environment, role })).token;
      });
    },
    loginLink(email: string, staff?: 'support' | 'operator') {
      return asCommand(async (ctx) => {
        return (await createLoginLink(ctx, systemActor, { email, staff })).url;
      });
    },

    async close() {
      await Promise.all(processes.map((started) => started.stop()));
      await database.drop();
    },
  };
}

/** One web process and one worker, both ready. */
export async function startInstallation(options: InstallationOptions = {}) {
  const installation = await createInstallation(options);
  try {
    const [web, worker] = await Promise.all([installation.startWeb(), installation.startWorker()]);
    return { ...installation, web, worker };
  } catch (error) {
    await installation.close();
    throw error;
  }
}
