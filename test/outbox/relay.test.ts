import { createServer } from 'node:http';
import pg from 'pg';
import { afterAll, beforeAll, beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { Relay } from '@/cli/outbox/relay';
import { OUTBOX_SQL } from '@/cli/outbox/table';
import { readRelaySettings } from '@/lib/config';
import { toServer } from '@/sdk/src/transport';
import { serveApi } from '../support/api';
import { createTestDatabase } from '../support/database';
import { sharedWorld } from '../support/world';

const world = sharedWorld({ start: new Date(Date.now() + 3_600_000) });
let api, key, vendorDatabase, vendor, organization;

beforeAll(async () => {
  api = await serveApi(world.ctx);
  key = (await api.client('kennmarq', 'live', 'publish')).token;
  vendorDatabase = await createTestDatabase({ empty: true });
  vendor = new pg.Pool({ connectionString: vendorDatabase.url });
  vendor.on('error', () => {});
  await vendor.query(OUTBOX_SQL);
});

afterAll(async () => {
  await vendor.end();
  await vendorDatabase.drop();
  await api.stop();
});

beforeEach(async () => {
  await vendor.query('TRUNCATE postbode_outbox');
  organization = await world.addOrganization('kennmarq');
});

function startRelay({ url = api.url, token = key, databaseUrl = vendorDatabase.url } = {}) {
  const stopping = new AbortController();
  const running = new Relay(databaseUrl, toServer(url, token), world.ctx.log).run(stopping.signal);
  onTestFinished(async () => {
    stopping.abort();
    await running.catch(() => {});
  });
  return running;
}

function insert(data, { type = 'mark.completed', client = vendor } = {}) {
  const sql = 'INSERT INTO postbode_outbox (organization, type, data) VALUES ($1, $2, $3)';
  return client.query(sql, [organization.externalId, type, data]);
}

function insertMany(count) {
  return vendor.query(
    `INSERT INTO postbode_outbox (organization, type, data)
     SELECT $1, 'mark.completed', json_build_object('mark_id', n::text) FROM generate_series(1, $2) n`,
    [organization.externalId, count],
  );
}

const rowsLeft = async () => (await vendor.query('SELECT * FROM postbode_outbox ORDER BY id')).rows;

async function untilRelayed() {
  const isDone = async () => (await rowsLeft()).every(({ error }) => error !== null);
  await vi.waitUntil(isDone, { timeout: 40_000, interval: 50 });
}

async function published() {
  const where = { organizationId: organization.id };
  const events = await world.ctx.db.event.findMany({ where, orderBy: { id: 'asc' } });
  return events.map(({ data }) => data);
}

it('publishes a committed row with exact values, a late one too, and no rolled-back one', async () => {
  void startRelay();
  const [late, undone] = [await vendor.connect(), await vendor.connect()];
  await late.query('BEGIN');
  await undone.query('BEGIN');
  await insert('{"mark_id":"late"}', { client: late });
  await insert('{"mark_id":"undone"}', { client: undone });

  const exact = '{"mark_id":"a\\u0000ñ😊","format":1.10,"bytes":9007199254740993,"kind":1e400}';
  await insert(exact);
  await untilRelayed();
  await late.query('COMMIT');
  await undone.query('ROLLBACK');
  late.release();
  undone.release();

  await untilRelayed();
  expect(await published()).toEqual([exact, '{"mark_id":"late"}']);
});

it('leaves a refused row with its error, holds up no other, and tries it again when asked', async () => {
  await insert('{"mark_id":"1"}', { type: 'mark.complete' });
  await insert('[]');
  await insert(JSON.stringify({ mark_id: 'x'.repeat(9_000_000) }));
  await insert('{"mark_id":"2"}');
  void startRelay();
  await untilRelayed();

  const codes = (await rowsLeft()).map(({ error }) => error.split(':')[0]);
  expect(codes).toEqual(['unknown_type', 'invalid_request', 'too_large']);
  // The relay says so itself, without having read the row.
  expect((await rowsLeft())[2].error).toContain('The row is over 8 MiB');
  expect(await published()).toEqual(['{"mark_id":"2"}']);

  await vendor.query(
    `UPDATE postbode_outbox SET type = 'mark.completed', error = NULL WHERE type = 'mark.complete'`,
  );
  await untilRelayed();
  expect(await published()).toEqual(['{"mark_id":"2"}', '{"mark_id":"1"}']);
});

it('makes one event of each row, in order, with two relays, lost answers and cut connections', async () => {
  let requests = 0;
  const lossy = createServer(async (request, response) => {
    const headers = { authorization: request.headers.authorization };
    const body = Buffer.concat(await request.toArray());
    const answer = await fetch(api.url + request.url, { method: 'POST', headers, body });
    const text = await answer.text();
    requests += 1;
    if (requests === 1) return response.destroy();
    if (requests === 3) {
      await vendor.query(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity
        WHERE datname = current_database() AND application_name = 'postbode'`);
    }
    response.writeHead(answer.status).end(text);
  });
  await new Promise((listening) => lossy.listen(0, '127.0.0.1', listening));
  onTestFinished(() => void lossy.close().closeAllConnections());

  await insertMany(2100);
  const url = `http://127.0.0.1:${lossy.address().port}`;
  void startRelay({ url });
  void startRelay({ url });
  await untilRelayed();

  expect(requests).toBeGreaterThan(3);
  const expected = Array.from({ length: 2100 }, (_, index) => `{"mark_id":"${index + 1}"}`);
  expect(await published()).toEqual(expected);
  expect(await rowsLeft()).toEqual([]);
});

it('reads fewer rows at a time when many take too long', async () => {
  await vendor.query(`
    CREATE SCHEMA slow;
    CREATE FUNCTION slow.read(data json) RETURNS json LANGUAGE plpgsql STABLE AS $$
    DECLARE reads text := concat(current_setting('slow.reads', true), '.');
    BEGIN
      IF length(set_config('slow.reads', reads, true)) > 20 THEN RAISE query_canceled; END IF;
      RETURN data;
    END $$;
    CREATE VIEW slow.postbode_outbox AS
    SELECT id, organization, type, slow.read(data) AS data, at, idempotency_key, row_key, error
    FROM postbode_outbox`);
  await insertMany(25);
  void startRelay({ databaseUrl: `${vendorDatabase.url}?schema=slow` });
  await untilRelayed();

  expect(world.logLines.join()).toContain('The outbox cannot be read: query_canceled');
  expect(await published()).toHaveLength(25);
});

it('takes ordering keys and channels once a table from before them has been brought up to date', async () => {
  await vendor.query('ALTER TABLE postbode_outbox DROP COLUMN ordering_key, DROP COLUMN channels');
  void startRelay();
  await insertMany(1);
  await untilRelayed();

  await vendor.query(OUTBOX_SQL);
  await vendor.query(
    `INSERT INTO postbode_outbox (organization, type, data, ordering_key, channels)
     VALUES ($1, 'mark.completed', '{"mark_id": "2"}', 'invoice 7', '{eu}')`,
    [organization.externalId],
  );
  await untilRelayed();
  const where = { organizationId: organization.id };
  const events = await world.ctx.db.event.findMany({ where, orderBy: { id: 'asc' } });
  expect(events.map(({ orderingKey }) => orderingKey)).toEqual([null, 'invoice 7']);
  expect(events.map(({ channels }) => channels)).toEqual([[], ['eu']]);
});

it('blames no row for a wrong key or a missing table, and names the setting', async () => {
  await insertMany(1);
  await expect(startRelay({ token: 'wrong' })).rejects.toThrow(/POSTBODE_KEY/);
  expect(await rowsLeft()).toMatchObject([{ error: null }]);

  const databaseUrl = `${vendorDatabase.url}?schema=elsewhere`;
  await expect(startRelay({ databaseUrl })).rejects.toThrow(/postbode outbox sql/);
  expect(() => readRelaySettings({ POSTBODE_URL: 'hooks.example.com', POSTBODE_KEY: 'k' })).toThrow(
    /^OUTBOX_DATABASE_URL is needed\nPOSTBODE_URL must be the address/,
  );
});
