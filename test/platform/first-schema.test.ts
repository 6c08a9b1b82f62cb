// A database filled by the first release, opened by this one. CONTRIBUTING.md tells what is in it.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, inject, it } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { resumeEndpoint } from '@/lib/endpoints/control-sending';
import { getDelivery } from '@/lib/history/deliveries/get-delivery';
import { getEvent } from '@/lib/history/events/get-event';
import { authenticateKey } from '@/lib/identity/keys/authenticate-key';
import { findSessionActor } from '@/lib/identity/sign-in/sessions';
import { redeemLink } from '@/lib/identity/sign-in/links';
import { checkInstallation } from '@/lib/installation/readiness';
import { withConnection } from '@/lib/platform/database/with-connection';
import { migrate } from '@/lib/platform/migrations/migrate';
import { publishEvent } from '@/lib/publishing/publish-events';
import { recoverEndpoint } from '@/lib/operations/recover/recover-endpoint';
import known from '../fixtures/first-schema.json';
import { acceptedBy, BOTH } from '../pipeline/verifiers';
import { createTestDatabase, type TestDatabase } from '../support/database';
import type { Receiver } from '../support/receiver';
import { createWorld, type World } from '../support/world';

type Row = Record<string, unknown>;
type Tables = Record<string, Row[]>;
type EndpointName = keyof typeof known.endpoints;

/** Columns that held nothing but the state of a running worker, which a migration may drop. */
const WORKING_STATE = ['lanes.fence', 'deliveries.background'];

let database: TestDatabase;
let world: World;
let before: Tables;
let after: Tables;

function restore() {
  const dump = join(import.meta.dirname, '../fixtures/first-schema.sql');
  const options = ['--no-psqlrc', '--quiet', '--set=ON_ERROR_STOP=1', `--file=${dump}`];
  return promisify(execFile)(join(inject('postgres').binDir, 'psql'), [...options, database.url]);
}

async function select(sql: string): Promise<Row[]> {
  return (await withConnection(database.url, (client) => client.query(sql))).rows;
}

/** Where the rows of a table are after the migrations, if they are no longer under its name. */
const MOVED: Record<string, string> = { recoveries: 'recoveries NATURAL JOIN operations' };

/** By name, so that a view may have taken the place of a table. */
async function readTables(names: string[], moved: typeof MOVED = {}): Promise<Tables> {
  const tables: Tables = {};
  for (const name of names) tables[name] = await select(`SELECT * FROM ${moved[name] ?? name}`);
  return tables;
}

/** The ids of the deliveries that an endpoint had in the first release, oldest first. */
function oldDeliveries(name: EndpointName, status: string) {
  return before
    .deliveries!.filter((row) => row.endpoint_id === known.endpoints[name].id)
    .filter((row) => row.status === status)
    .map((row) => row.id as string)
    .sort();
}

beforeAll(async () => {
  database = await createTestDatabase({ empty: true });
  await restore();
  const tables = await select('SELECT tablename FROM pg_tables WHERE schemaname = current_schema');
  const names = tables.map((row) => row.tablename as string);
  before = await readTables(names);
  await migrate(database.url);
  after = await readTables(names, MOVED);

  const config = { databaseUrl: database.url, secret: known.secret };
  world = await createWorld({ config, start: new Date(known.dumpedAt) });
  await checkInstallation(world.ctx);
});

afterAll(async () => {
  await world?.close();
  await database.drop();
});

describe('a database of the first release, once migrated', () => {
  it('has every row that it had, in each of its tables', () => {
    for (const [table, rows] of Object.entries(before)) {
      expect(rows.length, `rows of ${table}`).toBeGreaterThan(0);
      const columns = Object.keys(rows[0]!).filter(
        (column) => !WORKING_STATE.includes(`${table}.${column}`),
      );
      const toText = (row: Row) => {
        const { batch_event_ids: events, failures } = row;
        // No list stands for an empty one, and only a pending delivery has a schedule to keep.
        const plain = { ...row, batch_event_ids: events ?? [], failures: row.ended_at ?? failures };
        return JSON.stringify(columns.map((column) => [column, plain[column]]));
      };
      // An event that once arrived counts as delivered, so that one status may be corrected.
      const [resent] = oldDeliveries('resentThenFailed', 'failed');
      const kept = new Set(after[table]!.map(toText));
      const lost = rows.filter((row) => row.id !== resent && !kept.has(toText(row)));
      expect(lost, `lost from ${table}`).toEqual([]);
    }
  });

  it('has the data of every event, and tells what became of it', async () => {
    const seen = new Set();
    for (const { id, data } of before.events!) {
      const event = await getEvent(world.ctx, systemActor, id as string);
      expect(event.data).toBe(data);
      const oldOutcomes = before.outcomes!.filter((row) => row.event_id === id);
      expect(event.outcomes).toHaveLength(oldOutcomes.length);
      for (const { outcome } of event.outcomes) seen.add(outcome);
    }
    expect([...seen].sort()).toEqual([
      'backlog_full',
      'cancelled',
      'delivered',
      'failed',
      'not_subscribed',
      'other_environment',
      'over_quota',
      'paused',
      'pending',
      'summarized',
      'waiting',
    ]);
  });

  it('shows every delivery with its attempts, and the body that it had', async () => {
    const [resent] = oldDeliveries('resentThenFailed', 'failed');
    for (const { id, status, attempt_count } of before.deliveries!) {
      const delivery = await getDelivery(world.ctx, systemActor, id as string);
      expect(delivery.body).toBe(known.bodies[id as string]);
      expect(delivery.attempts).toHaveLength(attempt_count as number);
      if (id !== resent) expect(delivery.status).toBe(status);
    }
  });

  it('keeps the attempt with which a delivery arrived, before its resend failed', async () => {
    const [resent] = oldDeliveries('resentThenFailed', 'failed');
    const { attempts } = await getDelivery(world.ctx, systemActor, resent!);
    expect(attempts.map(({ status }) => status)).toEqual([200, ...Array(8).fill(500)]);
  });

  it('knows its API keys and idempotency keys', async () => {
    const key = await authenticateKey(world.ctx, known.key);
    expect(await publishEvent(world.ctx, key, known.request)).toMatchObject({ id: known.eventId });
    expect(await authenticateKey(world.ctx, known.organizationKey)).toMatchObject({
      organizationId: expect.any(Number),
    });
  });

  it('keeps people signed in, and honours a sign-in link that was not used yet', async () => {
    const actorOf = (session: string) => findSessionActor(world.ctx, session);
    expect(await actorOf(known.sessions.user)).toMatchObject({ email: known.ownerEmail });
    expect(await actorOf(known.sessions.portal)).toMatchObject({ kind: 'portal' });

    const session = await redeemLink(world.ctx, { token: known.signInToken });
    expect(await actorOf(session)).toMatchObject({ staffRole: 'operator' });
  });
});

describe('the work that the first release left', () => {
  let receiver: Receiver;

  const requestsAt = (name: EndpointName) =>
    receiver.requests.filter(({ path }) => path.startsWith(`/${name}/`));
  const bodiesAt = (name: EndpointName) => requestsAt(name).map(({ body }) => body.toString());
  const parsedAt = (name: EndpointName) => bodiesAt(name).map((body) => JSON.parse(body));

  /** The receivers of the dump are gone. Editing an endpoint would do more than move it. */
  async function moveEndpointsToReceiver() {
    const { db, cipher } = world.ctx;
    for (const [name, { id }] of Object.entries(known.endpoints)) {
      if (name === 'deleted') continue;
      const { urlEncrypted } = await db.endpoint.findUniqueOrThrow({ where: { id } });
      const url = `${receiver.origin}/${name}${new URL(cipher.decrypt(urlEncrypted)).pathname}`;
      const data = { urlEncrypted: cipher.encrypt(url), urlOrigin: receiver.origin };
      await db.endpoint.update({ where: { id }, data });
    }
  }

  /** A chat channel gets one message at a time. */
  async function workAtChatPace(messages: number) {
    for (let sent = 0; sent < messages; sent += 1) await world.work(3);
  }

  async function recover(name: EndpointName) {
    const range = { from: '2026-12-29T00:00:00Z' };
    await recoverEndpoint(world.ctx, systemActor, known.endpoints[name].id, range);
    await workAtChatPace(3);
  }

  beforeAll(async () => {
    receiver = await world.addReceiver();
    await moveEndpointsToReceiver();
    // The first retries are due after a minute, and the open window ends within five.
    await world.work(61);
    await world.work(240);
    await workAtChatPace(oldDeliveries('cancelledChatSummary', 'pending').length);
  });

  it('is all done, and nothing else is sent', async () => {
    expect(await select(`SELECT id FROM deliveries WHERE status = 'pending'`)).toEqual([]);
    expect(await select(`SELECT event_id FROM outcomes WHERE decision = 'waiting'`)).toEqual([]);
    for (const name of ['resentThenFailed', 'failedBatch', 'paused', 'recovered'] as const) {
      expect(bodiesAt(name), name).toEqual([]);
    }
  });

  it.for(['retrying', 'retryingBatch', 'retryingChat', 'cancelledChatSummary'] as const)(
    'sends what was pending for the endpoint %s once, byte for byte',
    (name) => {
      const pending = oldDeliveries(name, 'pending');
      expect(pending).not.toEqual([]);
      for (const id of pending) {
        expect(bodiesAt(name).filter((body) => body === known.bodies[id])).toHaveLength(1);
      }
    },
  );

  it('signs with both secrets of an overlap, and sends the saved headers', () => {
    expect(requestsAt('retrying')).toHaveLength(2);
    expect(bodiesAt('retrying').join()).toContain(`"data":${known.data}`);
    for (const request of requestsAt('retrying')) {
      expect(request.headers['x-gateway-key']).toBe('sample');
      for (const secret of known.endpoints.retrying.secrets) {
        expect(acceptedBy(request, secret, world.clock.now())).toEqual(BOTH);
      }
    }
  });

  it('makes a signed batch of the events that were waiting', () => {
    const references = known.waitingEventIds.map(
      (id) => JSON.parse(before.events!.find((row) => row.id === id)!.data as string).request_id,
    );
    expect(parsedAt('waiting')).toMatchObject([
      { decisions: references.map((reference) => ({ request_id: reference })) },
    ]);
    const [secret] = known.endpoints.waiting.secrets;
    expect(acceptedBy(requestsAt('waiting')[0]!, secret!, world.clock.now())).toEqual(BOTH);
  });

  it('reports the events that a full backlog dropped', () => {
    const dropped = before.outcomes!.filter((row) => row.decision === 'backlog_full');
    expect(parsedAt('retryingBatch').map((batch) => batch.dropped)).toContain(dropped.length);
  });

  it('closes the open window with the counts that it had', () => {
    expect(parsedAt('openSummary')).toMatchObject([
      { from: '2026-12-31T12:00:00Z', to: '2026-12-31T12:05:00Z', bot: 3, bot_high: 2 },
    ]);
  });

  it('finishes the recovery that was running', () => {
    const sent = parsedAt('recovering').map(({ id }) => id);
    expect(sent.sort()).toEqual(known.recoveringEventIds);
  });

  it('lets Recover send the events of a failed batch', async () => {
    await resumeEndpoint(world.ctx, systemActor, known.endpoints.failedBatch.id);
    await recover('failedBatch');
    const [failed] = oldDeliveries('failedBatch', 'failed');
    const sent = parsedAt('failedBatch').flatMap(({ decisions }) => decisions);
    expect(sent).toEqual(expect.arrayContaining(JSON.parse(known.bodies[failed!]).decisions));
    expect(sent).toHaveLength(3);
  });

  it('lets Recover post the summary that a pause cancelled', async () => {
    await recover('cancelledChatSummary');
    expect(parsedAt('cancelledChatSummary').map(({ text }) => text)).toContain(
      'Korzen: 2 decisions from 09:30 to 09:45 UTC',
    );
  });
});
