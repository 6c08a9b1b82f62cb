// PostgreSQL refuses to run as root, so root has to run it as someone else.
import { execFile } from 'node:child_process';
import { chmod, stat } from 'node:fs/promises';
import { promisify } from 'node:util';
import { searchPath } from '@/lib/config';
import { SetupError } from '@/lib/values/setup-error';

const execute = promisify(execFile);

export interface Account {
  /** A command that the program is run through. */
  wrapper: string[];
  /** Who must own the cluster's files, if not this process's user. */
  owner: { uid: number; gid: number } | null;
}

const self: Account = { wrapper: [], owner: null };

/** Root under another number. The files stay root's, so they may lie anywhere, /root included. */
const userNamespace: Account = {
  wrapper: ['unshare', '--user', '--map-user=1000', '--map-group=1000'],
  owner: null,
};

export async function runAs(account: Account, program: string, args: string[]): Promise<string> {
  const [command = program, ...rest] = [...account.wrapper, program, ...args];
  // The server outlives this process, so it is given none of our settings, nor a stray PGPORT.
  const env = { PATH: searchPath(), LC_ALL: 'C' } as unknown as NodeJS.ProcessEnv;
  const { stdout } = await execute(command, rest, { ...account.owner, cwd: '/', env });
  return stdout;
}

export function succeeds(work: Promise<unknown>): Promise<boolean> {
  return work.then(
    () => true,
    () => false,
  );
}

async function systemAccount(): Promise<Account> {
  const name = (await succeeds(runAs(self, 'id', ['postgres']))) ? 'postgres' : 'nobody';
  const uid = Number(await runAs(self, 'id', ['-u', name]));
  const gid = Number(await runAs(self, 'id', ['-g', name]));
  return { wrapper: [], owner: { uid, gid } };
}

export async function accountForNewCluster(dataDir: string): Promise<Account> {
  if (process.getuid?.() !== 0) return self;
  if (await succeeds(runAs(userNamespace, 'true', []))) return userNamespace;

  const account = await systemAccount();
  // It may pass through the folder, but neither list it nor read the secrets in it.
  await chmod(dataDir, 0o711);
  if (await succeeds(runAs(account, 'test', ['-x', dataDir]))) return account;
  throw new SetupError(
    `PostgreSQL does not run as root, and no other account can reach ${dataDir}. ` +
      'Set POSTBODE_DATA_DIR to a folder such as /var/lib/postbode, or run Postbode as another user.',
  );
}

export async function accountOfCluster(clusterDir: string): Promise<Account> {
  if (process.getuid?.() !== 0) return self;
  const { uid, gid } = await stat(clusterDir);
  return uid === 0 ? userNamespace : { wrapper: [], owner: { uid, gid } };
}
