// The built processes, with default settings.
import { resolve } from 'node:path';
import { reservePort } from '@/test/support/ports';
import { spawnPostbode } from '@/test/support/process';
import { bulkBody, nthEvent, SECRET, type Customers } from './customers';
import { accepted, createPost, flatOut, type Publish } from './load';
import type { Rig } from './rig';

export interface Part {
  pid: number;
  port: number;
}

export interface Installation {
  port: number;
  processes: Record<'web' | 'worker' | 'postgres', number>;
}

function profilerOptions({ profile }: Rig, name: string): string[] {
  if (profile === undefined) return [];
  const file = `${name}-${Date.now()}.cpuprofile`;
  return ['--cpu-prof', `--cpu-prof-dir=${resolve(profile)}`, `--cpu-prof-name=${file}`];
}

/** Lends a running process, and stops it afterwards. */
export async function withPart<Result>(
  rig: Rig,
  name: 'web' | 'worker',
  databaseUrl: string,
  use: (part: Part) => Promise<Result>,
  env: Record<string, string> = {},
): Promise<Result> {
  const port = await reservePort();
  const started = spawnPostbode([name], {
    execArgv: profilerOptions(rig, name),
    env: {
      PORT: String(port),
      HOST: '127.0.0.1',
      DATABASE_URL: databaseUrl,
      POSTBODE_SECRET: SECRET,
      POSTBODE_ALLOWED_ORIGINS: rig.receiver.origins.join(','),
      NODE_EXTRA_CA_CERTS: rig.authority,
      OPENSSL_CONF: process.env.OPENSSL_CONF,
      ...env,
    },
  });
  try {
    await started.ready();
    return await use({ pid: started.child.pid ?? NaN, port });
  } catch (error) {
    console.error(`The end of the ${name} process's log:\n${started.logs().slice(-1500)}`);
    throw error;
  } finally {
    // A gentle stop waits for hanging requests, but only a gentle stop writes the profile.
    await started.stop(rig.profile === undefined ? 'SIGKILL' : 'SIGTERM');
  }
}

export function withBothParts<Result>(
  rig: Rig,
  databaseUrl: string,
  use: (installation: Installation) => Promise<Result>,
): Promise<Result> {
  return withPart(rig, 'web', databaseUrl, ({ port, pid: web }) =>
    withPart(rig, 'worker', databaseUrl, ({ pid: worker }) =>
      use({ port, processes: { web, worker, postgres: rig.postgres.pid } }),
    ),
  );
}

export function publisherOf(port: number, customers: Customers): Publish {
  const post = createPost(port, customers.token);
  return (index) => accepted(post('/events', JSON.stringify(nthEvent(customers, index))));
}

/** Publishes `count` events, for which the customers take turns. */
export function publishInBulk(
  port: number,
  customers: Customers,
  count: number,
  { bulkSize = 1000, connections = 1 } = {},
): Promise<void> {
  const post = createPost(port, customers.token);
  function publishBulk(index: number): Promise<void> {
    const first = index * bulkSize;
    const body = bulkBody(customers, first, Math.min(bulkSize, count - first));
    return accepted(post('/events/bulk', body));
  }
  return flatOut(Math.ceil(count / bulkSize), publishBulk, connections);
}
