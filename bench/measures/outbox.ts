// Events that a vendor commits to its outbox table, on the same PostgreSQL server as Postbode's.
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { OUTBOX_SQL } from '@/cli/outbox/table';
import { spawnPostbode } from '@/test/support/process';
import { addCustomers, bulkBody, nthEvent, type Customers } from '../rig/customers';
import { describeLatency, medians, whole, type Finding, type Latency } from '../rig/figures';
import { withBothParts } from '../rig/postbode';
import type { Rig } from '../rig/rig';
import { timeArrivals, WARM_UP_MS } from './latency';

const ROWS = 50_000;
const INSERT = 'INSERT INTO postbode_outbox (organization, type, data)';

/** All rows are committed together, and the time runs until the last is removed. */
async function relayRate(vendor: pg.Pool, customers: Customers, rows: number): Promise<number> {
  await vendor.query(
    `${INSERT} SELECT event ->> 'organization', event ->> 'type', event -> 'data'
     FROM json_array_elements($1::json -> 'events') event`,
    [bulkBody(customers, 0, rows)],
  );
  const start = performance.now();
  const anyLeft = 'SELECT id FROM postbode_outbox WHERE error IS NULL ORDER BY id DESC LIMIT 1';
  while ((await vendor.query(anyLeft)).rowCount === 1) await sleep(50);
  return (1000 * rows) / (performance.now() - start);
}

async function measureOnce(rig: Rig, url: string): Promise<Latency & { rate: number }> {
  const timed = await addCustomers(rig, url, { count: 10, isTimed: true });
  const others = await addCustomers(rig, url, { count: 10 });
  const vendor = new pg.Pool({ connectionString: url });
  await vendor.query(OUTBOX_SQL);

  async function commit(index: number): Promise<void> {
    const { organization, type, data } = nthEvent(timed, index);
    await vendor.query(`${INSERT} VALUES ($1, $2, $3)`, [organization, type, data]);
  }

  return withBothParts(rig, url, async ({ port }) => {
    const postbode = { POSTBODE_URL: `http://127.0.0.1:${port}`, POSTBODE_KEY: timed.token };
    const relay = spawnPostbode(['outbox', 'relay'], {
      env: { ...postbode, OUTBOX_DATABASE_URL: url },
    });
    try {
      await timeArrivals(rig, commit, { perSecond: 200, forMs: WARM_UP_MS });
      const latency = await timeArrivals(rig, commit, { perSecond: 200, forMs: 8000 });

      const rows = rig.scaled(ROWS);
      await rig.receiver.reset();
      const rate = await relayRate(vendor, others, rows);
      await rig.receiver.waitForEvents(rows);
      return { ...latency, rate };
    } finally {
      await relay.stop('SIGKILL');
      await vendor.end();
    }
  });
}

export async function measureOutbox(rig: Rig): Promise<Finding[]> {
  const figures = await medians(rig.runs, () => rig.withDatabase((url) => measureOnce(rig, url)));
  return [
    {
      measure: 'The outbox relay, while a worker sends',
      figure: `${whole(figures.rate)} rows a second`,
    },
    { measure: '  commit to arrival, 200 a second', figure: describeLatency(figures) },
  ];
}
