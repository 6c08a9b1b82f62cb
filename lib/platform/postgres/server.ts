// Starts and stops the server of the private cluster.
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { SetupError } from '@/lib/values/setup-error';
import { runAs, succeeds } from './account';
import type { Cluster } from './cluster';

export type StopMode = 'fast' | 'immediate';
export type ServerSettings = Readonly<Record<string, string>>;

const defaultSettings: ServerSettings = {
  listen_addresses: '127.0.0.1',
  unix_socket_directories: '',
  max_connections: '200',
  shared_buffers: '256MB',
  work_mem: '16MB',
  // Each checkpoint has every page that is touched after it written to the log in full.
  max_wal_size: '2GB',
  checkpoint_timeout: '15min',
  // Queue tables turn over many times a minute.
  autovacuum_naptime: '15s',
  autovacuum_vacuum_cost_limit: '1000',
  // A statement and an error's detail may hold event data.
  log_min_error_statement: 'panic',
  log_error_verbosity: 'terse',
  log_checkpoints: 'off',
};

function control(cluster: Cluster, args: string[]): Promise<string> {
  const common = ['--pgdata', cluster.folder, '--timeout=300'];
  return runAs(cluster.account, join(cluster.binDir, 'pg_ctl'), [...common, ...args]);
}

/** Null unless the server runs and accepts connections. */
export async function runningPort(cluster: Cluster): Promise<number | null> {
  if (!(await succeeds(control(cluster, ['status'])))) return null;
  const lines = await readFile(join(cluster.folder, 'postmaster.pid'), 'utf8').catch(() => '');
  const [, , , port, , , , state] = lines.split('\n');
  if (state?.trim() !== 'ready') return null;

  // After a reboot, the pid in that file may be another program's.
  const probe = ['--host=127.0.0.1', `--port=${port}`, '--username=postbode', '--dbname=postgres'];
  const answers = await succeeds(runAs(cluster.account, join(cluster.binDir, 'pg_isready'), probe));
  return answers ? Number(port) : null;
}

export async function startServer(
  cluster: Cluster,
  port: number,
  settings: ServerSettings,
): Promise<void> {
  const logFile = join(cluster.folder, 'server.log');
  const options = Object.entries({ ...defaultSettings, ...settings, port })
    .map(([name, value]) => `-c ${name}='${value}'`)
    .join(' ');

  await rm(logFile, { force: true });
  try {
    await control(cluster, ['start', '--log', logFile, '--options', options]);
  } catch (error) {
    const log = await readFile(logFile, 'utf8').catch(() => String(error));
    throw new SetupError(`The private PostgreSQL did not start:\n${log.trim()}`);
  }
}

export async function stopServer(cluster: Cluster, mode: StopMode): Promise<void> {
  const isRunning = (): Promise<boolean> => succeeds(control(cluster, ['status']));
  // A second Ctrl-C can end pg_ctl before the server has stopped.
  for (let tries = 1; await isRunning(); tries += 1) {
    try {
      await control(cluster, ['stop', `--mode=${mode}`]);
    } catch (error) {
      if (tries === 3) throw error;
    }
  }
}
