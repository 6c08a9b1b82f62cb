// Completes the settings with a database and a secret: the operator's, or the data folder's own.
import { join } from 'node:path';
import type { Config, Settings } from '@/lib/config';
import { SetupError } from '@/lib/values/setup-error';
import { keptSecret, tryLock } from '@/lib/platform/data-folder';
import { hasCluster } from '@/lib/platform/postgres/cluster';
import {
  DataFolderInUse,
  runningPrivatePostgresUrl,
  startPrivatePostgres,
} from '@/lib/platform/postgres/private-postgres';
import { pause } from './stopping';

const POLL_MS = 100;

export interface OpenDatabase {
  config: Config;
  /** Stops the private server, if this process runs it. */
  close(): Promise<void>;
}

export function keptSecretPath(settings: Settings): string {
  return join(settings.dataDir, 'secret');
}

async function toConfig(settings: Settings, databaseUrl: string): Promise<Config> {
  const secret = settings.secret ?? (await keptSecret(keptSecretPath(settings)));
  return { ...settings, databaseUrl, secret };
}

/** For `web` and `worker`, of which none could be the one that owns a private server. */
export function deployedConfig(settings: Settings): Promise<Config> {
  if (settings.databaseUrl !== null) return toConfig(settings, settings.databaseUrl);
  throw new SetupError(
    'This command needs DATABASE_URL and POSTBODE_SECRET. To run everything on a private ' +
      'database instead, use `postbode start`.',
  );
}

/** Without DATABASE_URL it runs the private server, and refuses if another process does. */
export async function ownDatabase(settings: Settings): Promise<OpenDatabase> {
  if (settings.databaseUrl !== null) {
    return { config: await toConfig(settings, settings.databaseUrl), close: async () => {} };
  }
  if (!hasCluster(settings.dataDir)) console.error(`Making a database in ${settings.dataDir}`);
  const postgres = await startPrivatePostgres(settings.dataDir);
  try {
    return { config: await toConfig(settings, postgres.url), close: postgres.stop };
  } catch (error) {
    await postgres.stop();
    throw error;
  }
}

async function poll<Result>(
  attempt: () => Promise<Result | null>,
  stopping: AbortSignal,
): Promise<Result> {
  for (;;) {
    const result = await attempt();
    if (result !== null) return result;
    if (!(await pause(POLL_MS, stopping))) throw new SetupError('Interrupted.');
  }
}

async function ownOrJoin(settings: Settings): Promise<OpenDatabase | null> {
  try {
    return await ownDatabase(settings);
  } catch (error) {
    if (!(error instanceof DataFolderInUse)) throw error;
    const url = await runningPrivatePostgresUrl(settings.dataDir);
    return url === null ? null : { config: await toConfig(settings, url), close: async () => {} };
  }
}

/** For a short command: it joins the private server of `postbode start`, or else runs it briefly. */
export async function borrowDatabase(
  settings: Settings,
  stopping: AbortSignal,
): Promise<OpenDatabase> {
  if (settings.databaseUrl !== null) return ownDatabase(settings);

  // Commands take turns, or the first to finish would stop the server under the others.
  const turn = await poll(() => tryLock(settings.dataDir, 'command'), stopping);
  try {
    const { config, close } = await poll(() => ownOrJoin(settings), stopping);
    return { config, close: () => close().finally(() => turn.release()) };
  } catch (error) {
    await turn.release();
    throw error;
  }
}
