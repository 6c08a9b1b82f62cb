import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

export interface Tinyproxy {
  /** With its credentials. */
  url: string;
  /** Resolves with the `address:port` of each CONNECT so far, once there are this many. */
  tunnels(count: number): Promise<string[]>;
  stop(): Promise<void>;
}

/** Debian's tinyproxy on loopback, which asks for a password. */
export async function startTinyproxy(port: number): Promise<Tinyproxy> {
  const folder = await mkdtemp(join(tmpdir(), 'postbode-proxy-'));
  const path = join(folder, 'tinyproxy.conf');
  const settings = [
    `Port ${port}`,
    'Listen 127.0.0.1',
    'BasicAuth postbode sesame',
    'LogLevel Info',
  ];
  await writeFile(path, `${settings.join('\n')}\n`);

  const child = spawn('tinyproxy', ['-d', '-c', path], { stdio: ['ignore', 'pipe', 'inherit'] });
  const ended = once(child, 'exit');
  const log: string[] = [];
  const lines = createInterface(child.stdout).on('line', (line) => log.push(line));

  async function find(pattern: RegExp, count: number): Promise<string[]> {
    for (;;) {
      const found = log.flatMap((line) => pattern.exec(line)?.[1] ?? []);
      if (found.length >= count) return found;
      if (child.exitCode !== null) throw new Error(`tinyproxy has ended:\n${log.join('\n')}`);
      await Promise.race([once(lines, 'line'), ended]);
    }
  }

  await find(/(Accepting connections)/, 1);
  return {
    url: `http://postbode:sesame@127.0.0.1:${port}`,
    tunnels: (count) => find(/: CONNECT (\S+) HTTP/, count),
    async stop() {
      child.kill('SIGKILL');
      await ended;
      await rm(folder, { recursive: true, force: true });
    },
  };
}
