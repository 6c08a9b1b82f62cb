// Endpoints in poll mode: emptying a small and a large backlog, and many readers that wait.
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { request } from 'undici';
import { packageRoot } from '@/lib/platform/package-root';
import { withConnection } from '@/lib/platform/database/with-connection';
import { addCustomers, type Customers } from '../rig/customers';
import {
  describeLatency,
  describeSplit,
  latencyOf,
  mapValues,
  medians,
  whole,
  type Finding,
} from '../rig/figures';
import { publisherOf, withPart } from '../rig/postbode';
import { sharesOfACore, startMeter, untilQuiet, type Processes } from '../rig/process-usage';
import type { Rig } from '../rig/rig';
import { runSql } from '../rig/sql';

const BACKLOGS = { small: 10_000, large: 200_000 };
const READERS = 1000;
const WAKES = 200;
const WAITING_MS = 5000;

interface Page {
  data: unknown[];
  next_cursor: string;
}

interface Site {
  port: number;
  processes: Processes;
  /** One for each of the customers' endpoints, in their order. */
  readers: ((query: string) => Promise<Page>)[];
}

/** No shipped product has the mode, so the web process gets a copy of one that does. */
async function writeProduct(folder: string): Promise<void> {
  const shipped = await readFile(join(packageRoot(), 'products/kennmarq.json'), 'utf8');
  const product = { ...(JSON.parse(shipped) as object), modes: ['event', 'poll'] };
  await writeFile(join(folder, 'kennmarq.json'), JSON.stringify(product));
}

/** Returns the id of each organization's endpoint. */
async function switchToPolling(url: string): Promise<Map<string, string>> {
  const { rows } = await withConnection(url, (client) =>
    client.query<{ id: string; organization: string }>(
      `UPDATE endpoints SET mode = 'poll' FROM organizations WHERE organizations.id = organization_id
       RETURNING endpoints.id, organizations.external_id AS organization`,
    ),
  );
  await runSql(url, 'VACUUM ANALYZE');
  return new Map(rows.map(({ id, organization }) => [organization, id]));
}

async function withSite<Result>(
  rig: Rig,
  url: string,
  customers: Customers,
  use: (site: Site) => Promise<Result>,
): Promise<Result> {
  const ids = await switchToPolling(url);
  const folder = await mkdtemp(join(tmpdir(), 'postbode-bench-'));
  await writeProduct(folder);
  await rig.settle();

  function open({ port, pid }: { port: number; pid: number }): Promise<Result> {
    const readers = customers.endpoints.map(({ organization, secret }) => async (query: string) => {
      const address = `http://127.0.0.1:${port}/api/v1/poll/${ids.get(organization)}?${query}`;
      const answer = await request(address, { headers: { authorization: `Bearer ${secret}` } });
      if (answer.statusCode !== 200) throw new Error(`A read got ${answer.statusCode}.`);
      return (await answer.body.json()) as Page;
    });
    return use({ port, readers, processes: { web: pid, postgres: rig.postgres.pid } });
  }
  return withPart(rig, 'web', url, open, { POSTBODE_PRODUCTS: folder }).finally(() =>
    rm(folder, { recursive: true }),
  );
}

async function measureBacklog(rig: Rig, size: number): Promise<Finding> {
  async function measureOnce(url: string) {
    const customers = await addCustomers(rig, url, { count: 1, queued: size });
    return withSite(rig, url, customers, async ({ readers: [read], processes }) => {
      const readMeter = startMeter(processes);
      const start = performance.now();
      let count = 0;
      let page = await read?.('limit=200');
      while (page?.data.length) {
        count += page.data.length;
        page = await read?.(`limit=200&cursor=${page.next_cursor}`);
      }
      if (count !== size) throw new Error(`The reader got ${count} of ${size} events.`);
      return { rate: (1000 * size) / (performance.now() - start), micros: readMeter(size) };
    });
  }
  const { rate, micros } = await medians(rig.runs, () => rig.withDatabase(measureOnce));
  return {
    measure: `One reader fetches and acknowledges ${whole(size)} events`,
    figure: `${whole(rate)} a second, each ${describeSplit(micros, ' µs', 0)}`,
  };
}

async function countBusyConnections(url: string): Promise<number> {
  const { rowCount } = await withConnection(url, (client) =>
    client.query(
      `SELECT FROM pg_stat_activity
       WHERE datname = current_database() AND state <> 'idle' AND pid <> pg_backend_pid()`,
    ),
  );
  return rowCount ?? 0;
}

async function measureWaiting(rig: Rig, count: number): Promise<Finding[]> {
  async function measureOnce(url: string) {
    const customers = await addCustomers(rig, url, { count });
    return withSite(rig, url, customers, async ({ port, readers, processes }) => {
      // Those that are never woken fail when the process is killed.
      const waits = readers.map((read) => read('wait=30').catch(() => null));
      await sleep(WAITING_MS);
      await untilQuiet(processes);
      const shares = await sharesOfACore(processes, WAITING_MS);
      const busy = await countBusyConnections(url);

      const publish = publisherOf(port, customers);
      const latencies: number[] = [];
      for (const [index, wait] of waits.slice(0, WAKES).entries()) {
        const start = performance.now();
        const [page] = await Promise.all([wait, publish(index)]);
        if (page?.data.length !== 1) throw new Error('A waiting reader did not get its event.');
        latencies.push(performance.now() - start);
      }
      const percents = mapValues(shares, (share) => 100 * share);
      return { percents, busy, latency: latencyOf(latencies) };
    });
  }
  const { percents, busy, latency } = await medians(rig.runs, () => rig.withDatabase(measureOnce));
  return [
    {
      measure: `${whole(count)} readers wait`,
      figure: `${describeSplit(percents, '% of a core', 1)}; ${busy} connections in use`,
    },
    { measure: '  publish to a waiting reader', figure: describeLatency(latency) },
  ];
}

export async function measurePolling(rig: Rig): Promise<Finding[]> {
  return [
    await measureBacklog(rig, rig.scaled(BACKLOGS.small)),
    await measureBacklog(rig, rig.scaled(BACKLOGS.large)),
    ...(await measureWaiting(rig, rig.scaled(READERS))),
  ];
}
