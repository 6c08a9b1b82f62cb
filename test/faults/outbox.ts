// A vendor's own database with an outbox and two relays. It is on the drill's PostgreSQL, so that
// every fault of that strikes it too.
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { OUTBOX_SQL } from '@/cli/outbox/table';
import { toEvent, type Draft } from './events';
import { seededRandom } from './random';
import type { Site } from './site';

const ROLLBACK_CHANCE = 0.15;
const LATE_CHANCE = 0.15;
/** Many transactions with later ids commit in this time. */
const LATE_MS = 1500;
const DRAIN_MS = 60_000;

/** `orders` is the vendor's own change. It tells what was committed, also if the answer was lost. */
const writeSql = `
  WITH draft AS (
    SELECT * FROM json_to_recordset($1) AS (number int, organization text, type text, data json)
  ),
  ordered AS (INSERT INTO orders SELECT number, organization, type FROM draft)
  INSERT INTO postbode_outbox (organization, type, data) SELECT organization, type, data FROM draft`;

export type Outbox = Awaited<ReturnType<typeof startOutbox>>;

export async function startOutbox(site: Site, seed: string) {
  const random = seededRandom(`outbox ${seed}`);
  const counts = { committed: 0, late: 0, rolledBack: 0 };

  await site.sql('CREATE DATABASE vendor');
  const pool = new pg.Pool({ connectionString: new URL('vendor', site.postgres.url).href });
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  await pool.query(`${OUTBOX_SQL} CREATE TABLE orders (number int, organization text, type text)`);

  async function startRelay(index: number) {
    const env = {
      OUTBOX_DATABASE_URL: new URL('vendor', site.proxy.url).href,
      POSTBODE_URL: site.webs[index].url,
      POSTBODE_KEY: site.key,
    };
    const relay = site.installation.spawn(['outbox', 'relay'], { env });
    await relay.waitForOutput(/The relay is ready/);
    return relay;
  }
  const relays = await Promise.all([0, 1].map(startRelay));

  /** A transaction that a fault ends is not tried again. */
  async function write(drafts: Draft[]) {
    const [isLate, isRolledBack] = [random() < LATE_CHANCE, random() < ROLLBACK_CHANCE];
    const rows = drafts.map((draft) => ({ ...draft, data: toEvent(draft).data }));
    let client: pg.PoolClient | undefined;
    try {
      client = await pool.connect();
      await client.query('BEGIN');
      await client.query(writeSql, [JSON.stringify(rows)]);
      if (isLate) await sleep(LATE_MS);
      await client.query(isRolledBack ? 'ROLLBACK' : 'COMMIT');
    } catch {
      return client?.release(true);
    }
    client.release();
    counts[isRolledBack ? 'rolledBack' : 'committed'] += drafts.length;
    if (isLate && !isRolledBack) counts.late += drafts.length;
  }

  /** One after the other, each while a relay is in the middle of its turn. */
  async function killRelays() {
    const turns = `
      SELECT FROM pg_locks JOIN pg_database ON oid = database
      WHERE locktype = 'advisory' AND datname = 'vendor'`;
    for (const [index, relay] of relays.entries()) {
      await waitFor(async () => (await site.sql(turns)).length > 0);
      await relay.stop('SIGKILL');
      relays[index] = await startRelay(index);
    }
  }

  /** Waits for the relays, and returns all that was committed. */
  async function drain(): Promise<Draft[]> {
    await waitFor(async () => (await pool.query('SELECT FROM postbode_outbox')).rowCount === 0);
    return (await pool.query('SELECT * FROM orders')).rows;
  }

  return { relays, counts, write, killRelays, drain, close: () => pool.end() };
}

/** It gives up without a word, as the books show what has not happened. */
async function waitFor(condition: () => Promise<boolean>) {
  const deadline = Date.now() + DRAIN_MS;
  while (!(await condition()) && Date.now() < deadline) await sleep(20);
}
