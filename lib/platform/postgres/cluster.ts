// The files of the private cluster, and its making.
import { existsSync } from 'node:fs';
import { chown, mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { keptSecret } from '../data-folder';
import { accountForNewCluster, accountOfCluster, runAs, type Account } from './account';
import { findPrograms } from './programs';

const USER = 'postbode';

export interface Cluster {
  folder: string;
  binDir: string;
  account: Account;
  password: string;
}

export function hasCluster(dataDir: string): boolean {
  return existsSync(join(dataDir, 'postgres', 'PG_VERSION'));
}

function clusterPassword(dataDir: string): Promise<string> {
  return keptSecret(join(dataDir, 'postgres-password'));
}

export async function openCluster(dataDir: string): Promise<Cluster> {
  const folder = join(dataDir, 'postgres');
  const major = Number(await readFile(join(folder, 'PG_VERSION'), 'utf8'));
  return {
    folder,
    binDir: await findPrograms(dataDir, major),
    account: await accountOfCluster(folder),
    password: await clusterPassword(dataDir),
  };
}

/** Made aside and moved into place, so that an interrupted run leaves no half cluster. */
export async function createCluster(dataDir: string): Promise<void> {
  const binDir = await findPrograms(dataDir, null);
  const account = await accountForNewCluster(dataDir);
  const draft = join(dataDir, 'postgres-draft');
  const passwordFile = join(draft, 'password');

  await rm(draft, { recursive: true, force: true });
  await mkdir(draft, { mode: 0o700 });
  await writeFile(passwordFile, await clusterPassword(dataDir), { mode: 0o600 });
  if (account.owner !== null) {
    await chown(draft, account.owner.uid, account.owner.gid);
    await chown(passwordFile, account.owner.uid, account.owner.gid);
  }

  await runAs(account, join(binDir, 'initdb'), [
    `--pgdata=${join(draft, 'data')}`,
    `--username=${USER}`,
    `--pwfile=${passwordFile}`,
    '--auth=scram-sha-256',
    '--encoding=UTF8',
    '--locale=C',
    // Under plain C, a search for "müller" would not find "MÜLLER".
    `--lc-ctype=${process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8'}`,
  ]);
  await rename(join(draft, 'data'), join(dataDir, 'postgres'));
  await rm(draft, { recursive: true });
}

export function clusterUrl({ password }: Cluster, port: number): string {
  return `postgresql://${USER}:${password}@127.0.0.1:${port}/postgres`;
}
