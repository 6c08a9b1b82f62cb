// What a publish costs through Svix's API, beside the same one through our own.
import { randomUUID } from 'node:crypto';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packageRoot } from '@/lib/platform/package-root';
import { addCustomers, nthEvent, withContext, type Customers } from '../rig/customers';
import { describeSplit, inTurns, times, totalOf, type Finding } from '../rig/figures';
import { accepted, createPost, flatOut, type Publish } from '../rig/load';
import { withPart } from '../rig/postbode';
import { startMeter, untilQuiet } from '../rig/process-usage';
import type { Rig } from '../rig/rig';

const EVENTS = { warmUp: 6000, measured: 10_000 };

/** Svix's clients send an idempotency key with every message, and so does our own. */
function publishersOf(port: number, customers: Customers): Record<'own' | 'svix', Publish> {
  const post = createPost(port, customers.token);
  const keyHeader = (): string => `Idempotency-Key: auto_${randomUUID()}\r\n`;
  return {
    own: (index) =>
      accepted(post('/events', JSON.stringify(nthEvent(customers, index)), keyHeader())),
    svix(index) {
      const { organization, type, data } = nthEvent(customers, index);
      const body = JSON.stringify({ eventType: type, payload: data });
      return accepted(post(`/app/uid-${organization}/msg`, body, keyHeader()));
    },
  };
}

async function withSvixProduct<Result>(use: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), 'postbode-bench-'));
  try {
    const file = JSON.parse(
      await readFile(join(packageRoot(), 'products/kennmarq.json'), 'utf8'),
    ) as object;
    await writeFile(join(folder, 'kennmarq.json'), JSON.stringify({ ...file, svixApi: true }));
    return await use(folder);
  } finally {
    await rm(folder, { recursive: true });
  }
}

async function compare(rig: Rig, url: string, folder: string): Promise<Finding[]> {
  const customers = await addCustomers(rig, url, { count: 10 });
  await withContext(rig, url, ({ db }) =>
    db.$executeRawUnsafe(`UPDATE organizations SET uid = 'uid-' || external_id`),
  );

  const { own, svix } = await withPart(
    rig,
    'web',
    url,
    async ({ port, pid }) => {
      const processes = { web: pid, postgres: rig.postgres.pid };
      const publishers = publishersOf(port, customers);
      async function costOf(publish: Publish): Promise<Record<string, number>> {
        const events = rig.scaled(EVENTS.measured);
        await rig.settle();
        const readMeter = startMeter(processes);
        await flatOut(events, publish);
        await untilQuiet(processes);
        return readMeter(events);
      }
      for (const publish of Object.values(publishers))
        await flatOut(rig.scaled(EVENTS.warmUp), publish);
      return inTurns(rig.runs, {
        own: () => costOf(publishers.own),
        svix: () => costOf(publishers.svix),
      });
    },
    { POSTBODE_PRODUCTS: folder },
  );

  return [
    { measure: "A publish through Svix's API, by uid", figure: describeSplit(svix, ' µs', 0) },
    {
      measure: '  against our own API',
      figure: `${times(totalOf(svix), totalOf(own))} its ${describeSplit(own, ' µs', 0)}`,
    },
  ];
}

export function measureSvixPublishing(rig: Rig): Promise<Finding[]> {
  return withSvixProduct((folder) => rig.withDatabase((url) => compare(rig, url, folder)));
}
