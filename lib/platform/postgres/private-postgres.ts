// A PostgreSQL of Postbode's own, in the data folder: on loopback, behind a random password.
import { resolve } from 'node:path';
import { SetupError } from '@/lib/values/setup-error';
import { tryLock } from '../data-folder';
import { freePort } from '../free-port';
import { clusterUrl, createCluster, hasCluster, openCluster } from './cluster';
import { runningPort, startServer, stopServer, type ServerSettings, type StopMode } from './server';

export interface PrivatePostgres {
  url: string;
  /** The folder with pg_dump, psql and the other programs of this server's version. */
  binDir: string;
  /** Stops the server but keeps the data folder. `immediate` is as abrupt as a crash. */
  halt(mode: StopMode): Promise<void>;
  /** Starts a halted server again, at the same URL. */
  resume(): Promise<void>;
  /** Stops the server and gives up the data folder. */
  stop(): Promise<void>;
}

export class DataFolderInUse extends SetupError {
  constructor(dataDir: string) {
    super(
      `Another Postbode is using the data folder ${dataDir}. ` +
        'Stop it, or give this one another POSTBODE_DATA_DIR.',
    );
  }
}

/** Makes the cluster if there is none, and adopts a server that a killed Postbode left running. */
export async function startPrivatePostgres(
  folder: string,
  settings: ServerSettings = {},
): Promise<PrivatePostgres> {
  const dataDir = resolve(folder);
  const lock = await tryLock(dataDir, 'postgres');
  if (lock === null) throw new DataFolderInUse(dataDir);

  try {
    if (!hasCluster(dataDir)) await createCluster(dataDir);
    const cluster = await openCluster(dataDir);
    const adoptedPort = await runningPort(cluster);
    const port = adoptedPort ?? (await freePort());
    if (adoptedPort === null) await startServer(cluster, port, settings);

    return {
      url: clusterUrl(cluster, port),
      binDir: cluster.binDir,
      halt: (mode) => stopServer(cluster, mode),
      resume: () => startServer(cluster, port, settings),
      stop: () => stopServer(cluster, 'fast').finally(() => lock.release()),
    };
  } catch (error) {
    await lock.release();
    throw error;
  }
}

/** The URL of the server that another process runs in this folder, once it accepts connections. */
export async function runningPrivatePostgresUrl(folder: string): Promise<string | null> {
  const dataDir = resolve(folder);
  if (!hasCluster(dataDir)) return null;
  const cluster = await openCluster(dataDir);
  const port = await runningPort(cluster);
  return port === null ? null : clusterUrl(cluster, port);
}
