// Takes Svix's Python, Go and Java clients through a customer's life, against the built product.
// Each program in svix-clients/ gets SERVER_URL and POSTBODE_KEY, a RECEIVER_URL for its endpoint,
// and an INBOX_URL which answers with the next request that has arrived there.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cp, mkdtemp, rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { packageRoot } from '@/lib/platform/package-root';
import { testCa } from '@/test/support/certificates';
import { GO_BUILD } from '@/test/support/go';
import { startInstallation } from '@/test/support/installation';
import { startReceiver } from '@/test/support/receiver';
import { withMigratedDatabase } from './with-migrated-database';

const DEADLINE_MS = 300_000;

type Command = [program: string, ...args: string[]];

/** These programs end before Java's second compiler would pay off. */
const QUICK_JAVA = ['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC'];

const clients: Record<string, { install: Command; run: Command }> = {
  Python: {
    install: [
      'python3',
      '-m',
      'pip',
      'install',
      '--no-compile',
      '--target=python',
      '-rrequirements.txt',
    ],
    run: ['python3', 'customer.py'],
  },
  Go: { install: ['go', ...GO_BUILD, '-o', 'customer', 'customer.go'], run: ['./customer'] },
  Java: {
    install: ['mvn', '--batch-mode', 'dependency:copy-dependencies', '-DoutputDirectory=jars'],
    run: ['java', ...QUICK_JAVA, '--class-path', 'jars/*', 'Customer.java'],
  },
};

const scratch = await mkdtemp(join(tmpdir(), 'postbode-svix-'));
const folder = join(scratch, 'clients');

async function run([program, ...args]: Command, env: object): Promise<void> {
  const child = spawn(program, args, {
    cwd: folder,
    env: { ...process.env, ...env },
    timeout: DEADLINE_MS,
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  const [code, signal] = await once(child, 'close');
  if (code !== 0) throw new Error(`${program} ended with ${code ?? signal}:\n${output}`);
}

async function checkClient(
  name: string,
  install: Command,
  life: Command,
  settings: Promise<object>,
): Promise<void> {
  await run(install, { MAVEN_OPTS: [process.env.MAVEN_OPTS, ...QUICK_JAVA].join(' ') });
  await run(life, {
    ...(await settings),
    PYTHONPATH: 'python',
    RECEIVER_URL: `${receiver.origin}/${name}`,
    INBOX_URL: `http://127.0.0.1:${(inbox.address() as AddressInfo).port}/${name}`,
  });
  console.log(`Svix's ${name} client went through a customer's life, and verified its deliveries.`);
}

const receiver = await startReceiver();
const inbox = createServer(async ({ url, socket }, response) => {
  while (!socket.destroyed) {
    const index = receiver.requests.findIndex(({ path }) => path === url);
    const [request] = index === -1 ? [] : receiver.requests.splice(index, 1);
    if (request !== undefined) {
      response.end(JSON.stringify({ headers: request.headers, body: request.body.toString() }));
      return;
    }
    await sleep(50);
  }
});

async function checkAll(databaseUrl: string): Promise<void> {
  const starting = startInstallation({
    databaseUrl,
    env: {
      POSTBODE_PRODUCTS: join(scratch, 'products'),
      POSTBODE_ALLOWED_ORIGINS: receiver.origin,
      NODE_EXTRA_CA_CERTS: testCa().path,
    },
  });
  const settings = starting.then(async ({ web, createKey }) => ({
    SERVER_URL: `http://127.0.0.1:${web.port}`,
    POSTBODE_KEY: await createKey('acme'),
  }));
  const checks = Object.entries(clients).map(([name, client]) =>
    checkClient(name, client.install, client.run, settings),
  );
  const results = await Promise.allSettled([settings, ...checks]);
  const installation = await starting;
  await installation.close();

  const faults = results.filter((result) => result.status === 'rejected');
  if (faults.length === 0) return;
  console.error(installation.logs());
  for (const { reason } of faults) console.error(reason);
  process.exitCode = 1;
}

try {
  await once(inbox.listen(0, '127.0.0.1'), 'listening');
  await cp(join(packageRoot(), 'scripts/svix-clients'), folder, { recursive: true });
  await cp(
    join(packageRoot(), 'docs/guides/svix-product.json'),
    join(scratch, 'products/acme.json'),
  );
  await withMigratedDatabase(checkAll);
} finally {
  inbox.close();
  await receiver.close();
  await rm(scratch, { recursive: true });
}
