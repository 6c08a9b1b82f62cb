// Finds the machine's own initdb and pg_ctl.
import { execFile } from 'node:child_process';
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { searchPath } from '@/lib/config';
import { SetupError } from '@/lib/values/setup-error';

const run = promisify(execFile);

const OLDEST_MAJOR = 14;

/** Debian, Red Hat, Homebrew and Postgres.app keep a folder for each version, off the PATH. */
const VERSIONED_FOLDERS = [
  { parent: '/usr/lib/postgresql', prefix: '' },
  { parent: '/usr', prefix: 'pgsql-' },
  { parent: '/opt/homebrew/opt', prefix: 'postgresql' },
  { parent: '/usr/local/opt', prefix: 'postgresql' },
  { parent: '/Applications/Postgres.app/Contents/Versions', prefix: '' },
];

function usualFolders(): string[] {
  return VERSIONED_FOLDERS.filter(({ parent }) => existsSync(parent)).flatMap(
    ({ parent, prefix }) =>
      readdirSync(parent)
        .filter((name) => name.startsWith(prefix))
        .sort((first, second) => second.localeCompare(first, 'en', { numeric: true }))
        .map((name) => join(parent, name, 'bin')),
  );
}

function pathFolders(): string[] {
  return searchPath().split(delimiter).filter(Boolean);
}

async function findFitting(folders: string[], major: number | null): Promise<string | null> {
  for (const folder of folders) {
    if (!existsSync(join(folder, 'pg_ctl'))) continue;
    // Past a link lies the folder that has the other programs too.
    const bin = dirname(realpathSync(join(folder, 'pg_ctl')));
    if (!existsSync(join(bin, 'postgres'))) continue;

    const { stdout } = await run(join(bin, 'pg_ctl'), ['--version']);
    const found = Number(/\d+/.exec(stdout)?.[0]);
    if (major === null ? found >= OLDEST_MAJOR : found === major) return bin;
  }
  return null;
}

function installLine(): string {
  if (process.platform === 'darwin') return 'brew install postgresql@17';
  if (existsSync('/etc/alpine-release')) return 'apk add postgresql';
  if (existsSync('/etc/arch-release')) return 'sudo pacman -S postgresql';
  if (existsSync('/etc/redhat-release')) return 'sudo dnf install postgresql-server';
  return 'sudo apt-get install postgresql';
}

/**
 * The folder with PostgreSQL's programs. `major` is the version of an existing cluster, which no
 * other version can open. Where the machine has none, micromamba installs them under `dataDir`.
 */
export async function findPrograms(dataDir: string, major: number | null): Promise<string> {
  const ownPrefix = join(dataDir, 'postgres-programs');
  const ownBin = join(ownPrefix, 'bin');
  const found = await findFitting([ownBin, ...pathFolders(), ...usualFolders()], major);
  if (found !== null) return found;

  if (pathFolders().some((folder) => existsSync(join(folder, 'micromamba')))) {
    process.stderr.write(`Installing PostgreSQL from conda-forge into ${ownPrefix}\n`);
    const wanted = major === null ? 'postgresql' : `postgresql=${major}`;
    await run('micromamba', ['create', '-qy', '-p', ownPrefix, '-c', 'conda-forge', wanted]);
    return ownBin;
  }

  throw new SetupError(
    major === null
      ? `Postbode needs PostgreSQL ${OLDEST_MAJOR} or newer, and found none on this machine. ` +
          `Set DATABASE_URL, or install it:\n  ${installLine()}`
      : `The database in ${dataDir} was made by PostgreSQL ${major}, which is not on this ` +
          'machine. Install that version, and put its pg_ctl on the PATH.',
  );
}
