// A database of the first release, opened by this one.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import Stripe from 'stripe';
import { afterAll, beforeAll, describe, expect, inject, it } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { outcomes } from '@/lib/delivery/outcome';
import { migrate } from '@/lib/platform/migrations/migrate';
import { withConnection } from '@/lib/platform/database/with-connection';
import { getDelivery } from '@/lib/history/deliveries/get-delivery';
import { updateEndpoint } from '@/lib/endpoints/update-endpoint';
import { getEvent } from '@/lib/history/events/get-event';
import { checkInstallation } from '@/lib/installation/check-installation';
import { authenticateKey } from '@/lib/identity/keys/authenticate-key';
import { publishEvent } from '@/lib/publishing/publish-events';
import known from '../fixtures/first-schema.json';
import { createTestDatabase, type TestDatabase } from '../support/database';
import { createWorld, type World } from '../support/world';

type Tables = Record<string, Record<string, unknown>[]>;

function restore(url: string) {
  const dump = join(import.meta.dirname, '../fixtures/first-schema.sql');
  const options = ['--no-psqlrc', '--quiet', '--set=ON_ERROR_STOP=1', `--file=${dump}`, url];
  return promisify(execFile)(join(inject('postgres').binDir, 'psql'), options);
}

function readTables(url: string) {
  return withConnection(url, async (client) => {
    const names = await client.query(`SELECT tablename FROM pg_tables WHERE schemaname = 'public'`);
    const tables: Tables = {};
    for (const { tablename } of names.rows) {
      tables[tablename] = (await client.query(`SELECT * FROM ${tablename}`)).rows;
    }
    return tables;
  });
}

let database: TestDatabase;
let world: World;
let before: Tables;
let after: Tables;

beforeAll(async () => {
  database = await createTestDatabase({ empty: true });
  await restore(database.url);
  before = await readTables(database.url);
  await migrate(database.url);
  after = await readTables(database.url);

  const config = { databaseUrl: database.url, secret: known.secret };
  world = await createWorld({ config, start: new Date(known.dumpedAt) });
  await checkInstallation(world.ctx);
});

afterAll(async () => {
  await world?.close();
  await database.drop();
});

describe('a database of the first schema, once migrated', () => {
  it('has every row that it had, in each of its tables', () => {
    for (const [table, rows] of Object.entries(before)) {
      expect(rows.length, `rows of ${table}`).toBeGreaterThan(0);
      const columns = Object.keys(rows[0]!);
      const toText = (row) => JSON.stringify(columns.map((column) => row[column]));
      const kept = new Set(after[table]?.map(toText));
      const lost = rows.map(toText).filter((row) => !kept.has(row));
      expect(lost, `lost from ${table}`).toEqual([]);
    }
  });

  it('explains every event, and shows every delivery with its body and attempts', async () => {
    const seen = new Set();
    for (const { id, data } of before.events!) {
      const event = await getEvent(world.ctx, systemActor, id as string);
      expect(event.data).toBe(data);
      for (const { outcome } of event.outcomes) seen.add(outcome);
    }
    expect(seen).toEqual(new Set(outcomes));

    for (const { id, status, attempt_count } of before.deliveries!) {
      const delivery = await getDelivery(world.ctx, systemActor, id as string);
      expect(delivery).toMatchObject({ status, body: expect.stringMatching(/^\{.*\}$/) });
      expect(delivery.attempts).toHaveLength(attempt_count as number);
    }
  });

  it('knows its API keys and idempotency keys', async () => {
    const key = await authenticateKey(world.ctx, known.key);
    expect(await publishEvent(world.ctx, key, known.request)).toEqual({ id: known.eventId });
  });

  it('sends all that was still to be sent, signed with the secrets that it had', async () => {
    const { ctx } = world;
    const receiver = await world.addReceiver();
    for (const { id } of await ctx.db.endpoint.findMany({ where: { deletedAt: null } })) {
      // Saved headers follow a URL only within its origin, and these are the ones to be read back.
      await ctx.db.endpoint.update({ where: { id }, data: { urlOrigin: receiver.origin } });
      await updateEndpoint(ctx, systemActor, id, { url: `${receiver.origin}/${id}` });
    }
    await world.work(5);

    expect(await ctx.db.delivery.count({ where: { status: 'pending' } })).toBe(0);
    expect(await ctx.db.outcome.count({ where: { decision: 'waiting' } })).toBe(0);
    const { body, headers } = receiver.requests.find(({ path }) =>
      path.endsWith(known.endpointId),
    )!;
    const signature = headers['kennmarq-signature']!;
    const event = Stripe.webhooks.constructEvent(body, signature, known.endpointSecret, Infinity);
    expect(event.id).toBe(known.eventId);
    expect(body.toString()).toContain(`"data":${known.data}`);
    expect(headers['x-gateway-key']).toBe('sample');
  });
});
