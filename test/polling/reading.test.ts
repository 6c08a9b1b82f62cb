import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { forward } from '@/cli/commands/forward';
import { startReceiver } from '@/cli/receiver';
import { systemActor } from '@/lib/access/actor';
import { createAlertEndpoint } from '@/lib/alerts';
import { advanceOperation, withdrawEvents } from '@/lib/operations';
import { readQueueHealth } from '@/lib/overview/read-queue-health';
import { pruneHistory } from '@/lib/retention/prune-history';
import { poll } from '@/sdk/src/client';
import { findFault } from '@/sdk/src/verify';
import { listen } from '@/server/http/listen';
import { createWebHandler } from '@/server/web-handler';
import { expectProblem, markEventText } from '../api/fixture';
import { endpointsOf, importText, jsonLines } from '../import/support';
import { apiClient, serveApi } from '../support/api';
import { reservePort } from '../support/ports';
import { sharedPolling } from './fixture';
import { getTraffic } from '@/lib/overview/get-traffic';

const { world, api, addPolled, readerOf, outcomeOf, untilRead } = sharedPolling();
const DAY = 86_400;

describe('a cursor', () => {
  test('acknowledges what was handed out, and a lost answer repeats', async () => {
    const { organization, read, path } = await addPolled();
    const ids = await world.publishMany(organization, 5);
    await world.work(60);
    expect((await readQueueHealth(world.ctx)).oldestDueSeconds).toBe(0);

    const first = await read({ limit: 2 });
    expect(first.ids).toEqual(ids.slice(0, 2));
    expect((await read({ limit: 3 })).ids).toEqual(ids.slice(0, 3));
    expect((await outcomeOf(ids[0])).outcome).toBe('pending');

    const second = await read({ cursor: first.cursor });
    expect(second.ids).toEqual(ids.slice(2));
    expect(await read({ cursor: first.cursor })).toEqual(second);
    expect((await outcomeOf(ids[1])).outcome).toBe('delivered');
    expect((await outcomeOf(ids[2])).outcome).toBe('pending');

    expect(await read({ cursor: second.cursor })).toMatchObject({ ids: [], cursor: second.cursor });
    const { total } = await getTraffic(world.ctx, systemActor, { range: 'hour' });
    expect(total).toMatchObject({ delivered: 5, medianDelayMs: null });
    expect((await api.kennmarq.get(path)).json).toMatchObject({
      url: null,
      poll_url: `${world.ctx.config.publicUrl}/api/v1/poll/${path.split('/')[2]}`,
      last_polled_at: world.clock.now().toISOString(),
      last_attempt: { ok: true, status: null },
    });
  });

  test('does not cover an event with an earlier id that comes later, nor one that is resent', async () => {
    const { organization, read } = await addPolled();
    const first = await world.publish(organization);
    const { cursor } = await read();
    world.clock.advance(-5);
    const late = await world.publish(organization);
    world.clock.advance(5);
    expect(late < first).toBe(true);
    expect((await read({ cursor })).ids).toEqual([late]);

    await api.kennmarq.post(`/deliveries/${(await outcomeOf(first)).delivery_id}/resend`);
    expect((await read({ cursor })).ids).toEqual([late, first]);
  });

  test('that is altered, or of another endpoint, is refused', async () => {
    const [own, other] = [await addPolled(), await addPolled()];
    const ids = await world.publishMany(own.organization, 2);
    await world.publishMany(other.organization, 2);
    const { cursor } = await own.read({ limit: 1 });
    await own.read();

    for (const bad of [cursor.replace(/^1/, '2'), (await other.read()).cursor, '2', 'NaN']) {
      expectProblem(await own.call({ cursor: bad }), 422, 'invalid_request', 'cursor');
    }
    expect((await own.read()).ids).toEqual(ids);
  });

  test('of each of two readers skips nothing while events come', async () => {
    const { organization, read } = await addPolled();
    const seen = new Set<string>();
    async function drain() {
      for (let cursor = ''; seen.size < 30;) {
        const page = await read({ cursor, limit: 4 });
        for (const id of page.ids) seen.add(id);
        cursor = page.cursor;
      }
    }
    const publishing = Array.from({ length: 6 }, () => world.publishMany(organization, 5));
    await Promise.all([drain(), drain()]);
    expect(seen).toEqual(new Set((await Promise.all(publishing)).flat()));
  });
});

describe('an answer', () => {
  test('has the exact bytes, and ends at about 1 MiB', async () => {
    const { organization, call } = await addPolled();
    const manifest = `{"z":9007199254740993,"a":1.10,"pad":"${'x'.repeat(250_000)}"}`;
    for (let count = 0; count < 5; count += 1) {
      await api.kennmarq.post('/events', markEventText(organization.externalId, manifest));
    }
    const { text, json } = await call();
    expect(text.split(manifest)).toHaveLength(5);
    expect(json.data).toHaveLength(4);
  });

  test('gives the id and type of a body that is the data alone', async () => {
    const { organization, read } = await addPolled({}, 'korzen');
    const data = { request_id: 'r1', class: 'bot' };
    const id = await world.publish(organization, { data });
    expect((await read()).data).toEqual([data]);
    expect((await read({ with_headers: true })).data).toMatchObject([
      { id, type: 'bot', body: JSON.stringify(data), headers: { 'webhook-id': id } },
    ]);
  });

  test('of an ordered endpoint goes by acceptance, whatever the clocks say', async () => {
    const { organization, read } = await addPolled({ ordered: true });
    const ids: string[] = [];
    for (const key of ['a', 'b', 'a']) {
      ids.push(await world.publish(organization, { ordering_key: key }));
      world.clock.advance(-5);
    }
    world.clock.advance(15);
    await world.work();
    expect((await read({ limit: 1 })).ids).toEqual(ids.slice(0, 1));
    expect((await read()).ids).toEqual(ids);
  });
});

describe('the secret', () => {
  test('is any live one, and a wrong one looks like an unknown endpoint', async () => {
    const { endpoint, call, path } = await addPolled({ secret: 'a given sécret' });
    const old = Buffer.from(endpoint.secret).toString('latin1');
    const { secret } = (await api.kennmarq.post(`${path}/rotate-secret`)).json;
    expect([(await call({}, old)).status, (await call({}, secret)).status]).toEqual([200, 200]);

    world.clock.advance(DAY);
    const refused = await call({}, old);
    expectProblem(refused, 401, 'unauthorized');
    expect((await call({}, api.kennmarq.token)).text).toBe(refused.text);
    for (const id of [crypto.randomUUID(), 'nonsense']) {
      expect((await apiClient(api.url, secret).get(`/poll/${id}`)).text).toBe(refused.text);
    }
  });

  test('ends a wait when it is revoked', async () => {
    const { endpoint, call, path } = await addPolled();
    const waiting = call({ wait: 30 });
    await untilRead(endpoint.id);
    await api.kennmarq.post(`${path}/rotate-secret`, { end_overlap: true });
    expectProblem(await waiting, 401, 'unauthorized');
  });
});

describe('a wait', () => {
  test('ends with an event, also one that came while nobody listened', async () => {
    const { organization, endpoint, read, call } = await addPolled();
    expectProblem(await call({ wait: 31 }), 422, 'invalid_request', 'wait');
    const waiting = read({ wait: 30 });
    await untilRead(endpoint.id);
    await world.ctx.db.$executeRaw`
      SELECT pg_terminate_backend(pid) FROM pg_stat_activity
      WHERE datname = current_database() AND pid <> pg_backend_pid()
        AND (query LIKE 'LISTEN%' OR query LIKE '%AS "readOnly"')`;
    const id = await world.publish(organization);
    expect((await waiting).ids).toEqual([id]);
  });

  test('ends when its time is up, or the process stops', async () => {
    const { endpoint } = await addPolled();
    const server = await serveApi(world.ctx);
    onTestFinished(server.stop);
    const waiting = readerOf(endpoint, server.url).read({ wait: 30 });
    await untilRead(endpoint.id);
    await server.stop();
    expect((await waiting).ids).toEqual([]);
    expect((await readerOf(endpoint).read({ wait: 0.01 })).ids).toEqual([]);
  });
});

describe('with the rest of an endpoint', () => {
  test('a pause hands out nothing, and Recover brings it back past an old cursor', async () => {
    const { organization, read, path } = await addPolled();
    const ids = [await world.publish(organization)];
    const { cursor } = await read();
    await api.kennmarq.post(`${path}/pause`);
    ids.push(await world.publish(organization));
    expect((await read()).ids).toEqual([]);

    await api.kennmarq.post(`${path}/resume`);
    world.clock.advance(1);
    ids.push(await world.publish(organization));
    await api.kennmarq.post(`${path}/recover`, {});
    await world.work();
    expect((await read({ cursor })).ids).toEqual(ids);
  });

  test('a change of mode strands nothing, either way', async () => {
    const organization = await world.addOrganization('kennmarq');
    const endpoint = await world.addEndpoint(organization, { format: 'slack' });
    const path = `/endpoints/${endpoint.id}`;
    const { read, call } = readerOf(endpoint);
    const asChat = await world.publish(organization);
    await api.kennmarq.patch(path, { mode: 'batch' });
    await world.publish(organization);
    expectProblem(await call(), 409, 'conflict');

    const { json } = await api.kennmarq.patch(path, { mode: 'poll' });
    expect(json).toMatchObject({ url: null, format: 'json' });
    await world.work(2);
    const { data } = await read();
    expect(data).toMatchObject([{ id: asChat, object: 'event' }, { events: [{}] }]);
    expect(endpoint.bodies()).toEqual([]);

    await api.kennmarq.post(`${path}/test`);
    expectProblem(await api.kennmarq.patch(path, { mode: 'event' }), 422, 'invalid_request', 'url');
    await api.kennmarq.patch(path, { mode: 'event', url: endpoint.url });
    await world.work();
    expect(endpoint.bodies()).toHaveLength(2);
    expect(endpoint.bodies()).toEqual(expect.arrayContaining(data));
  });

  test('an ordered endpoint that leaves poll mode sends the rest in order', async () => {
    const { organization, read, path } = await addPolled({ ordered: true });
    const ids = await world.publishMany(organization, 4);
    await read({ cursor: (await read({ limit: 1 })).cursor, limit: 2 });
    const receiver = await world.addReceiver();
    await api.kennmarq.patch(path, { mode: 'event', url: receiver.origin });
    await world.work();
    expect(receiver.requests.map(({ headers }) => headers['webhook-id'])).toEqual(ids.slice(1));
  });

  test('an ordered endpoint hands out what its batch mode has left before later events', async () => {
    const organization = await world.addOrganization('kennmarq');
    const endpoint = await world.addEndpoint(organization, { mode: 'batch', ordered: true });
    await world.publish(organization);
    await world.publish(organization, { at: '2026-12-31T00:00:00Z', data: { mark_id: 'early' } });
    await api.kennmarq.patch(`/endpoints/${endpoint.id}`, { mode: 'poll' });
    const later = await world.publish(organization);
    const { read } = readerOf(endpoint);
    expect((await read()).data).toEqual([]);

    await world.work(2);
    const { data } = await read();
    expect(data).toMatchObject([{ events: [{}, { mark_id: 'early' }] }, { id: later }]);
  });

  test('an ordered endpoint hands out a replay only when all of it is queued', async () => {
    const { organization, read, path } = await addPolled({ ordered: true });
    const ids = await world.publishMany(organization, 2);
    const { cursor } = await read();
    const { json } = await api.kennmarq.post(`${path}/replay`, { ids });
    await advanceOperation(world.ctx, json.operation_id);
    expect((await read({ cursor })).ids).toEqual([]);
    await world.work();
    expect((await read({ cursor })).ids).toEqual(ids);
  });

  test('what is filtered or withdrawn is not handed out, and a replay is', async () => {
    const { organization, read, path } = await addPolled({ filter: { mark_id: { $ne: 'no' } } });
    const from = world.clock.now().toISOString();
    await world.publish(organization, { data: { mark_id: 'no' } });
    const [wrong, right] = await world.publishMany(organization, 2);
    await read();
    const ctx = { ...world.ctx, config: { ...world.ctx.config, readAheadMs: 0 } };
    await withdrawEvents(ctx, world.key('kennmarq'), { ids: [wrong] });
    const { ids, cursor } = await read();
    expect(ids).toEqual([right]);
    await read({ cursor });
    expect((await outcomeOf(wrong)).outcome).toBe('withdrawn');

    world.clock.advance(1);
    expect((await api.kennmarq.post(`${path}/replay`, { from })).json).toMatchObject({ count: 1 });
    await world.work();
    expect((await read({ cursor })).ids).toEqual([right]);
  });

  test('settings for sending are refused', async () => {
    const { path } = await addPolled();
    const given = { url: 'https://a.example', format: 'slack', headers: { 'X-A': 'b' } };
    for (const [field, value] of Object.entries(given)) {
      const answer = await api.kennmarq.patch(path, { [field]: value });
      expectProblem(answer, 422, 'invalid_request', field);
    }
  });

  test('an import takes a row without a URL, and knows it the next time', async () => {
    const text = jsonLines({ organization: 'closed', mode: 'poll', secret: 'whsec_of-old' });
    for (let run = 0; run < 2; run += 1) expect((await importText(world, text)).said).toEqual([]);
    const endpoints = await endpointsOf(world, 'closed');
    expect(endpoints).toMatchObject([{ mode: 'poll', url: '' }]);
    expect((await readerOf({ ...endpoints[0], secret: 'whsec_of-old' }).read()).ids).toEqual([]);
  });

  test('a test waits for the reader', async () => {
    const { read, path } = await addPolled();
    const { json } = await api.kennmarq.post(`${path}/test`);
    const { data, cursor } = await read({ with_headers: true });
    expect(data).toMatchObject([{ type: 'ping', headers: { 'Kennmarq-Test': 'true' } }]);
    await read({ cursor });
    expect((await api.kennmarq.get(path)).json).toMatchObject({
      last_attempt: null,
      last_test: { ok: true, delivery_id: json.delivery_id },
    });
  });
});

test('owners hear once of a stopped reader, and see what failed before it is pruned', async () => {
  const { organization, read, path } = await addPolled();
  const [lost] = await world.publishMany(organization, 1);
  const operator = await world.addReceiver();
  await createAlertEndpoint(world.ctx, systemActor, { url: operator.origin });
  async function pruneAfter(days: number) {
    world.clock.advance(days * DAY);
    await pruneHistory(world.ctx);
    const where = { organizationId: organization.id };
    const mails = await world.ctx.db.mail.findMany({ where, orderBy: { createdAt: 'asc' } });
    return mails.map(({ content }) => Object(content).kind);
  }

  expect(await pruneAfter(1)).toEqual([]);
  expect(await pruneAfter(1)).toEqual(['reader_stopped']);
  expect(await pruneAfter(27)).toEqual(['reader_stopped']);
  const kept = await world.publish(organization);
  expect(await pruneAfter(2)).toEqual(['reader_stopped', 'unread_expired']);
  expect((await outcomeOf(lost)).outcome).toBe('failed');
  expect((await api.kennmarq.get(path)).json).toMatchObject({
    status: 'failing',
    missed: { count: 1 },
  });

  const { ids, cursor } = await read();
  expect(ids).toEqual([kept]);
  await read({ cursor });
  expect((await api.kennmarq.get(path)).json.status).toBe('active');
  await world.work();
  const alerts = operator.requests.map(({ body }) => body.toString());
  const own = alerts.filter((body) => body.includes(organization.externalId));
  expect(own.map((body) => JSON.parse(body).type).sort()).toEqual([
    'delivery.failed',
    'endpoint.failing',
    'endpoint.recovered',
  ]);
  await pruneAfter(7);
  expect((await api.kennmarq.get(`/events/${lost}`)).status).toBe(404);
});

test('a withdrawn event is never handed out again, and is delivered only if a cursor covers it', async () => {
  const { organization, read } = await addPolled();
  const [arrived, lost, queued, good] = await world.publishMany(organization, 4);
  const first = await read({ limit: 1 });
  expect((await read({ limit: 2 })).ids).toEqual([arrived, lost]);

  const withoutWait = { ...world.ctx, config: { ...world.ctx.config, readAheadMs: 0 } };
  const withdraw = (ids: string[]) => withdrawEvents(withoutWait, world.key('kennmarq'), { ids });
  await advanceOperation(world.ctx, (await withdraw([arrived, lost])).operationId);
  await withdraw([queued]);

  const page = await read({ cursor: first.cursor });
  expect(page.ids).toEqual([good]);
  await read({ cursor: page.cursor });
  const outcomes = await Promise.all([arrived, lost, queued, good].map(outcomeOf));
  expect(outcomes.map(({ outcome }) => outcome)).toEqual([
    'delivered',
    'withdrawn',
    'withdrawn',
    'delivered',
  ]);
});

test('a replay hands out once more what was acknowledged, oldest first', async () => {
  const { organization, read, path } = await addPolled();
  const ids = await world.publishMany(organization, 3);
  const { cursor } = await read();
  await read({ cursor });
  await api.kennmarq.post(`${path}/replay`, { ids });
  await world.work();

  expect((await read({ cursor })).ids).toEqual(ids);
  expect((await outcomeOf(ids[0])).outcome).toBe('delivered');
});

describe('the client and listen --from', () => {
  test('forward signed POSTs, and acknowledge only what the receiver took', async () => {
    const { organization, endpoint, read } = await addPolled();
    const ids = await world.publishMany(organization, 3);
    const stopping = new AbortController();
    const statuses = [200, 500, 200, 500];
    const forwarded: string[] = [];
    const receiver = await startReceiver(0, async (received) => {
      const fault = findFault({ ...received, secret: endpoint.secret, now: world.clock.now() });
      forwarded.push(fault ?? JSON.parse(received.body.toString()).id);
      if (statuses.length === 1) stopping.abort();
      return { status: statuses.shift()!, text: '' };
    });
    const log = vi.spyOn(console, 'log').mockImplementation(() => {});
    onTestFinished(() => (log.mockRestore(), receiver.close()));

    const from = `${api.url}/api/v1/poll/${endpoint.id}`;
    await forward(stopping.signal, { from, secret: [endpoint.secret], forward: receiver.origin });

    expect(forwarded).toEqual([ids[0], ids[1], ids[1], ids[2]]);
    expect((await read()).ids).toEqual([ids[2]]);

    const refused = forward(new AbortController().signal, { from, secret: ['x'], forward: from });
    await expect(refused).rejects.toThrow(/--from: No endpoint has this id and secret/);
  });

  test('ride out an outage', async () => {
    const { organization, endpoint } = await addPolled();
    const id = await world.publish(organization);
    const port = await reservePort();
    const stopping = new AbortController();
    const handler = createWebHandler(world.ctx, {
      isReady: () => true,
      handlePage: async () => {},
      stopping: stopping.signal,
    });

    let starting: ReturnType<typeof listen> | undefined;
    onTestFinished(async () => (await starting)?.stop());
    await poll({
      url: `http://127.0.0.1:${port}/api/v1/poll/${endpoint.id}`,
      secret: endpoint.secret,
      signal: stopping.signal,
      onError: () =>
        (starting ??= listen(handler, { host: '127.0.0.1', port, log: world.ctx.log })),
      onMessage: () => stopping.abort(),
    });
    expect(starting).toBeDefined();
    expect((await outcomeOf(id)).outcome).toBe('delivered');
  });
});
