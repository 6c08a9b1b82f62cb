// What may stand between Postbode and its PostgreSQL, both on loopback: a network and a pooler.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmod, writeFile } from 'node:fs/promises';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { reservePort } from './ports';
import { temporaryFolder } from './temporary-folder';

function atPort(url: string, port: number) {
  const moved = new URL(url);
  moved.port = String(port);
  return moved.href;
}

/** Passes bytes on, until it is told to swallow them without closing anything. */
export async function startDatabaseProxy(databaseUrl: string) {
  const sockets = new Set<Socket>();
  const silenced = new WeakSet<Socket>();
  let isAway = false;

  function forward(from: Socket, to: Socket) {
    sockets.add(from);
    if (isAway) silenced.add(from);
    from.setNoDelay();
    from.on('data', (bytes) => silenced.has(from) || to.write(bytes));
    from.on('end', () => silenced.has(from) || to.end());
    from.on('close', () => silenced.has(from) || to.destroy());
    from.on('error', () => {});
  }

  const server = createServer({ allowHalfOpen: true }, (client) => {
    const upstream = connect(Number(new URL(databaseUrl).port), '127.0.0.1');
    forward(client, upstream);
    forward(upstream, client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  function silenceOpenConnections() {
    for (const socket of sockets) silenced.add(socket);
  }

  return {
    url: atPort(databaseUrl, (server.address() as AddressInfo).port),
    /** As after a failover: new connections work. */
    silenceOpenConnections,
    /** New connections get no answer either, until `comeBack`. */
    goAway() {
      isAway = true;
      silenceOpenConnections();
    },
    comeBack() {
      isAway = false;
    },
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

/** PgBouncer with its default settings, until the test has finished. Returns the URL through it. */
export async function startPgBouncer(databaseUrl: string, mode: 'session' | 'transaction') {
  const { username, password, port: serverPort } = new URL(databaseUrl);
  const folder = await temporaryFolder();
  const port = await reservePort();
  const settings = [
    '[databases]',
    `* = host=127.0.0.1 port=${serverPort}`,
    '[pgbouncer]',
    'listen_addr = 127.0.0.1',
    `listen_port = ${port}`,
    'unix_socket_dir =',
    'auth_type = scram-sha-256',
    `auth_file = ${join(folder, 'users')}`,
    `pool_mode = ${mode}`,
  ];
  await chmod(folder, 0o755);
  await writeFile(join(folder, 'users'), `"${username}" "${decodeURIComponent(password)}"\n`);
  await writeFile(join(folder, 'pgbouncer.ini'), settings.join('\n'));

  // It refuses to run as root, and Debian keeps it where only root looks for programs.
  const account = process.getuid?.() === 0 ? ['--user=nobody'] : [];
  const child = spawn('pgbouncer', [...account, join(folder, 'pgbouncer.ini')], {
    env: { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` },
  });
  onTestFinished(() => void child.kill('SIGKILL'));

  let log = '';
  await new Promise((resolve, reject) => {
    child.on('error', reject).on('exit', () => reject(new Error(`PgBouncer ended:\n${log}`)));
    child.stderr.on('data', (text) => (log += text).includes('process up') && resolve(null));
  });
  return atPort(databaseUrl, port);
}
