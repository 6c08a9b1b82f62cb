// The built processes, with default settings.
import { freePort } from '@/lib/platform/free-port';
import { testCa } from '@/test/support/certificates';
import { spawnPostbode } from '@/test/support/process';
import { SECRET } from './customers';
import type { Rig } from './rig';

export interface Part {
  pid: number;
  port: number;
}

/** Lends a running process, and stops it afterwards. */
export async function withPart<Result>(
  rig: Rig,
  name: 'web' | 'worker',
  databaseUrl: string,
  use: (part: Part) => Promise<Result>,
): Promise<Result> {
  const port = await freePort();
  const started = spawnPostbode([name], {
    env: {
      PORT: String(port),
      HOST: '127.0.0.1',
      DATABASE_URL: databaseUrl,
      POSTBODE_SECRET: SECRET,
      POSTBODE_ALLOWED_ORIGINS: rig.receiver.origins.join(','),
      NODE_EXTRA_CA_CERTS: testCa().path,
    },
  });
  try {
    await started.ready();
    return await use({ pid: started.child.pid ?? NaN, port });
  } finally {
    await started.stop();
  }
}

export function withBothParts<Result>(
  rig: Rig,
  databaseUrl: string,
  use: (web: Part, worker: Part) => Promise<Result>,
): Promise<Result> {
  return withPart(rig, 'web', databaseUrl, (web) =>
    withPart(rig, 'worker', databaseUrl, (worker) => use(web, worker)),
  );
}
