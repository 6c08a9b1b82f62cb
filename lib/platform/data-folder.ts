import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { constants } from 'node:fs';
import { link, mkdir, open, readFile, realpath, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { randomText } from '@/lib/values/random-text';
import { errorCode } from './read-error';

export interface FolderLock {
  release(): Promise<void>;
}

/** The flag by which open() takes a lock on macOS and the BSDs. Node has no name for it. */
const O_EXLOCK = 0x20;

/** It may lie in someone's repository, which must never take in the secret or the database. */
export async function ensureFolder(folder: string, mode = 0o700): Promise<void> {
  const made = await mkdir(folder, { recursive: true, mode });
  if (made !== undefined) await writeFile(join(folder, '.gitignore'), '*\n');
}

async function lockWithAbstractSocket(path: string): Promise<FolderLock> {
  const name = `\0postbode-${createHash('sha256').update(path).digest('hex')}`;
  const server = createServer((socket) => socket.destroy()).unref();
  await once(server.listen({ path: name, exclusive: true }), 'listening');
  return { release: () => new Promise((resolve) => server.close(() => resolve())) };
}

async function lockWithFile(path: string): Promise<FolderLock> {
  const file = await open(path, constants.O_CREAT | constants.O_NONBLOCK | O_EXLOCK, 0o600);
  return { release: () => file.close() };
}

/**
 * Null if another process holds the lock. The kernel releases it however its holder ends, so
 * unlike a pid file it is never stale.
 */
export async function tryLock(folder: string, name: string): Promise<FolderLock | null> {
  await ensureFolder(folder);
  const path = join(await realpath(folder), `${name}.lock`);
  try {
    return await (process.platform === 'linux' ? lockWithAbstractSocket(path) : lockWithFile(path));
  } catch (error) {
    if (errorCode(error) === 'EADDRINUSE' || errorCode(error) === 'EAGAIN') return null;
    throw error;
  }
}

/** A random text that is made on first use, and kept in a file that only its owner can read. */
export async function keptSecret(path: string): Promise<string> {
  try {
    return (await readFile(path, 'utf8')).trim();
  } catch (error) {
    if (errorCode(error) !== 'ENOENT') throw error;
  }

  // Linked into place, so that neither a crash nor a second process leaves another text there.
  const draft = `${path}.${process.pid}`;
  await ensureFolder(dirname(path));
  await writeFile(draft, `${randomText(48)}\n`, { mode: 0o600, flush: true });
  try {
    await link(draft, path);
  } catch (error) {
    if (errorCode(error) !== 'EEXIST') throw error;
  } finally {
    await rm(draft);
  }
  return keptSecret(path);
}
