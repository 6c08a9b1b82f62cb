import { messageInRaw, Webhook } from 'svix';
import { describe, expect, it } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { search } from '@/lib/history/search/search';
import { fromMessageId } from '@/lib/values/svix-ids';
import { conflict, idsOf, invalidAt, notFound, refusalOf, sharedSvix } from './fixture';

const { world, api, clientOf, request, addApp, addEndpoint, send } = sharedSvix();

const svixIdsAt = ({ receiver }) => receiver.requests.map(({ headers }) => headers['svix-id']);
const bodiesAt = ({ receiver }) => receiver.requests.map(({ body }) => body.toString());

async function addCustomer(settings = {}) {
  const { id: app, uid } = await addApp();
  return { app, uid, endpoint: await addEndpoint(app, settings) };
}

describe('a message', () => {
  it("arrives as its payload alone, signed for Svix's library whatever the secret's prefix", async () => {
    const rival = await api.client('rival');
    const svix = clientOf(rival.token);
    const app = await addApp(svix);
    const endpoint = await addEndpoint(app.id, {}, svix);
    const payload = '{ "b": 12345678901234567890, "a": 1.50 }';
    const answer = await request(
      'POST',
      `/app/${app.uid}/msg`,
      `{"payload": ${payload}, "eventType": "not.declared"}`,
      rival.token,
    );
    expect([answer.status, answer.json.timestamp]).toEqual([202, world.clock.now().toISOString()]);
    expect(answer.text).toContain(payload);
    expect(answer.json.id).toMatch(/^msg_[A-Za-z0-9]{27}$/);
    await world.work();

    const { key } = await svix.endpoint.getSecret(app.id, endpoint.id);
    expect(bodiesAt(endpoint)).toEqual([payload]);
    expect(endpoint.receiver.requests[0].headers).toMatchObject({
      'svix-id': answer.json.id,
      'svix-timestamp': String(Math.floor(world.clock.now().getTime() / 1000)),
      'svix-signature': new Webhook(key).sign(answer.json.id, world.clock.now(), payload),
    });
  });

  it.each(['a,b\n1,"2"\0', '[1]', '{"a": 1}\n', '{"a":  1}', '', '{"postbode:raw":"x"}'])(
    'with the raw payload %j has that body',
    async (raw) => {
      const { app, endpoint } = await addCustomer();
      const { id } = await api.svix.message.create(app, messageInRaw('raw', raw));
      await world.work();
      expect(bodiesAt(endpoint)).toEqual([raw]);
      expect((await api.svix.message.get(app, id)).payload.constructor).toBe(Object);
    },
  );

  it('is made once for an idempotency key, and refused for an eventId that is taken', async () => {
    const { app, uid, endpoint } = await addCustomer();
    const create = (idempotencyKey: string, eventType = 'a') =>
      api.svix.message.create(
        uid,
        { eventType, eventId: 'order-1', payload: { total: 1 } },
        { idempotencyKey },
      );
    const first = await create('key');
    world.clock.advance(5);
    expect([
      await create('key'),
      await create('key', 'b'),
      await api.svix.message.get(app, 'order-1'),
    ]).toEqual([first, first, first]);
    expect(await refusalOf(create('another key'))).toEqual(conflict);
    await send((await addApp()).id, { eventId: 'order-1' });

    const racing = await Promise.allSettled(
      [app, uid, app].map((name) => send(name, { eventId: 'order-2' })),
    );
    expect(racing.filter(({ status }) => status === 'fulfilled')).toHaveLength(1);
    await world.work(13 * 3600);
    expect(await refusalOf(create('key', 'b'))).toEqual(conflict);
    expect(bodiesAt(endpoint).toSorted()).toEqual(['{"total":1}', '{"total":5}']);
  });

  it('counts in one quota, whether it names the id or the uid', async () => {
    const svix = clientOf((await api.client('rival')).token);
    const { id, uid } = await addApp(svix);
    const endpoint = await addEndpoint(id, {}, svix);
    const rival = await api.client('rival');
    const events = [id, uid, uid, id].map((organization) => ({
      organization,
      type: 'a',
      data: {},
    }));
    const { json } = await rival.post('/events/bulk', { events });
    await world.work();
    expect(svixIdsAt(endpoint).map(fromMessageId).toSorted()).toEqual(
      json.results.slice(0, 2).map((result) => result.id),
    );
  });

  it('brings its application along, which leaves no note of a refusal', async () => {
    const application = { name: 'New', uid: 'brought' };
    await Promise.all([send('brought', { application }), send('brought', { application })]);
    expect((await api.svix.message.list('brought')).data).toHaveLength(2);
    expect(await world.ctx.db.refusedPublish.count({ where: { organization: 'brought' } })).toBe(0);
    expect(await refusalOf(send('other', { application }))).toEqual(
      invalidAt('body', 'application', 'uid'),
    );
  });

  it('is refused with the field at fault', async () => {
    const { id } = await addApp();
    const faults = {
      payload: [1],
      eventType: 'a b',
      eventId: 'msg_1',
      channels: [],
      payloadRetentionPeriod: 1,
      deliverAt: new Date(),
    };
    for (const [field, value] of Object.entries(faults)) {
      expect(await refusalOf(send(id, { [field]: value }))).toEqual(invalidAt('body', field));
    }
    for (const broken of [
      '',
      '{"eventType":"a","payload":{"a":}}',
      '{"eventType":"a","payload":{}',
      '{"eventType":"a","payload":{} {}}',
    ]) {
      expect((await request('POST', `/app/${id}/msg`, broken)).status).toBe(422);
    }
    const large = { payload: { text: 'x'.repeat(600_000) } };
    expect(await refusalOf(send(id, large))).toMatchObject({
      status: 413,
      code: 'payload_too_large',
    });
    expect((await api.svix.message.list(id)).data).toEqual([]);
  });

  it('reaches an endpoint with channels only if they share one', async () => {
    const { app, endpoint: all } = await addCustomer();
    const europe = await addEndpoint(app, { channels: ['eu'] });
    const [shared] = [
      await send(app, { channels: ['us', 'eu'] }),
      await send(app, { channels: ['us'] }),
      await send(app),
    ];
    await world.work();
    expect([svixIdsAt(europe), svixIdsAt(all).length]).toEqual([[shared.id], 3]);
  });

  it('is found by staff with the id that a receiver quotes', async () => {
    const { id } = await send((await addApp()).id);
    const hits = await search(world.ctx, systemActor, { q: `svix-id: ${id}` });
    expect(JSON.stringify(hits)).toContain(fromMessageId(id));
  });

  it('of a type that is not declared is tried by the preview of a filter', async () => {
    const { id: app } = await addApp();
    await send(app, { eventType: 'never.declared' });
    await send(app, { eventType: 'nor.this', payload: { total: 1 } });
    const filter = { total: 5 };
    const { json } = await api.own.post(`/organizations/${app}/filter-preview`, { filter });
    expect(json).toMatchObject({ tried: 2, passed: 1, doubts: [] });
  });

  it('of a type that is not declared is found in its summary', async () => {
    const rival = await api.client('rival');
    const { id: app } = await addApp(clientOf(rival.token));
    const { id } = await world.addEndpoint(
      { productId: 'rival', externalId: app },
      { mode: 'summary' },
    );
    const event = await rival.post('/events', { organization: app, type: 'counted', data: {} });
    await world.work(120);
    const [summary] = (
      await rival.get(`/deliveries?organization=${app}&type=summary`)
    ).json.data.slice(-1);
    expect(idsOf((await rival.get(`/events?delivery=${summary.id}`)).json)).toEqual([
      event.json.id,
    ]);
    // It would otherwise get a summary for each minute that later tests skip.
    await rival.delete(`/endpoints/${id}`);
  });

  it('is not resent once it is withdrawn, and loses its eventId when it is then erased', async () => {
    const { app, uid, endpoint } = await addCustomer();
    const { id } = await send(app, { eventId: 'for-jane' });
    const { own, svix } = api;
    const [outcome] = (await own.get(`/events/${fromMessageId(id)}`)).json.outcomes;
    const selection = { organization: uid, endpoint: outcome.endpoint_id };
    expect((await own.call('POST', '/events/withdraw', selection)).json.count).toBe(1);
    expect(await refusalOf(svix.messageAttempt.resend(app, id, endpoint.id))).toMatchObject({
      status: 409,
      detail: expect.stringContaining('withdrawn'),
    });

    await svix.message.expungeContent(app, id);
    await world.work();
    expect(await refusalOf(send(app, { eventId: 'for-jane' }))).toEqual(conflict);
    const found = await svix.message.get(app, 'for-jane');
    expect([found.id, found.eventId ?? null, found.payload]).toEqual([id, null, { expired: true }]);
    const { event, refusedPublish } = world.ctx.db;
    expect(await event.count({ where: { externalId: { contains: 'jane' } } })).toBe(0);
    expect(await refusedPublish.count({ where: { message: { contains: 'jane' } } })).toBe(0);
    expect(svixIdsAt(endpoint)).toEqual([]);
  });

  it('reads as expired at once when it is expunged, and is not sent again', async () => {
    const { app, endpoint } = await addCustomer();
    endpoint.receiver.respond = () => 500;
    const { id } = await send(app);
    await world.work();
    await api.svix.message.expungeContent(app, id);
    expect((await api.svix.message.get(app, id)).payload).toEqual({ expired: true });
    expect(await refusalOf(api.svix.messageAttempt.resend(app, id, endpoint.id))).toMatchObject({
      status: 400,
      code: 'missing_payload',
    });

    await world.work(5);
    await api.svix.message.expungeContent(app, id);
    expect(svixIdsAt(endpoint)).toEqual([id]);
    expect((await api.own.get(`/events/${fromMessageId(id)}`)).json.data).toBeNull();
    expect(await refusalOf(api.svix.message.expungeContent(app, 'unknown'))).toEqual(notFound);
  });
});

it('lists messages newest first, in both directions and by each filter', async () => {
  const { id: app } = await addApp();
  const sent = [];
  for (const eventType of ['a', 'b', 'c', 'a', 'b']) {
    sent.unshift(await send(app, { eventType, channels: eventType === 'b' ? ['eu'] : undefined }));
  }
  const list = (query = {}) => api.svix.message.list(app, query);
  const places = async (query = {}) =>
    idsOf(await list(query)).map((id) => sent.findIndex((each) => each.id === id));

  expect((await list()).data).toEqual(sent);
  const page = await list({ limit: 2, iterator: (await list({ limit: 2 })).iterator });
  expect([page.data, page.done]).toEqual([sent.slice(2, 4), false]);
  expect(await places({ limit: 1, iterator: page.prevIterator })).toEqual([1]);
  expect(await places({ eventTypes: ['a', 'c'] })).toEqual([1, 2, 4]);
  expect(await refusalOf(list({ iterator: 'x' }))).toEqual(invalidAt('query', 'iterator'));
  expect(await places({ channel: 'eu' })).toEqual([0, 3]);
  expect(await places({ before: sent[2].timestamp })).toEqual([3, 4]);
  expect(await places({ after: sent[4].timestamp, limit: 2 })).toEqual([2, 3]);
  expect((await list({ withContent: false })).data[0].payload).toEqual({});
  expect(
    (await request('GET', `/app/${app}/msg?event_types=a&event_types[]=c`)).json.data,
  ).toHaveLength(3);
  expect(await list({ channel: 'none' })).toEqual({
    data: [],
    done: true,
    iterator: null,
    prevIterator: null,
  });
});

describe('attempts', () => {
  it('keep the id through retries and resends, and are listed by time', async () => {
    const { app, endpoint } = await addCustomer({ uid: 'main' });
    const { messageAttempt } = api.svix;
    endpoint.receiver.respond = (_request, response) => void response.writeHead(503).end('Busy');
    const first = await send(app, { channels: ['eu'] });
    await world.work();
    const nextAttempt = expect.any(Date);
    expect(
      (await messageAttempt.listAttemptedMessages(app, 'main', { status: 3 })).data,
    ).toMatchObject([{ id: first.id, statusText: 'sending', nextAttempt }]);
    expect((await messageAttempt.listAttemptedDestinations(app, first.id)).data).toMatchObject([
      { id: endpoint.id, status: 2, nextAttempt },
    ]);

    endpoint.receiver.respond = () => 200;
    await world.work(10);
    const second = await send(app, { eventType: 'other' });
    await world.work();
    await messageAttempt.resend(app, first.id, 'main');
    await world.work(1);
    expect(svixIdsAt(endpoint)).toEqual([first.id, first.id, second.id, first.id]);

    const { data: all } = await messageAttempt.listByEndpoint(app, 'main');
    expect(all).toMatchObject([
      {
        msgId: first.id,
        status: 0,
        statusText: 'success',
        triggerType: 1,
        url: endpoint.url,
        endpointId: endpoint.id,
      },
      { msgId: second.id, status: 0, triggerType: 0, responseStatusCode: 200 },
      { msgId: first.id, status: 0, triggerType: 0 },
      {
        msgId: first.id,
        status: 2,
        statusText: 'fail',
        triggerType: 0,
        responseStatusCode: 503,
        response: 'Busy',
      },
    ]);
    const places = async (list) =>
      idsOf(await list).map((id) => all.findIndex((each) => each.id === id));
    const expected = [
      [{ iterator: all[0].id, limit: 2 }, [1, 2]],
      [{ iterator: `-${all[3].id}`, limit: 2 }, [1, 2]],
      [{ status: 2 }, [3]],
      [{ status: 1 }, []],
      [{ statusCodeClass: 200 }, [0, 1, 2]],
      [{ eventTypes: ['other'] }, [1]],
      [{ channel: 'eu' }, [0, 2, 3]],
      [{ after: all[3].timestamp, before: all[0].timestamp }, [1, 2]],
    ];
    for (const [query, found] of expected) {
      expect(await places(messageAttempt.listByEndpoint(app, 'main', query))).toEqual(found);
    }
    expect(await places(messageAttempt.listByMsg(app, first.id, { endpointId: 'main' }))).toEqual([
      0, 2, 3,
    ]);
    expect(idsOf(await messageAttempt.listAttemptedMessages(app, 'main', { status: 0 }))).toEqual([
      second.id,
      first.id,
    ]);
    expect(await api.svix.endpoint.getStats(app, 'main')).toMatchObject({ success: 3, fail: 1 });
    expect(
      await api.svix.endpoint.getStats(app, 'main', { since: all[1].timestamp }),
    ).toMatchObject({ success: 2, fail: 0 });
    expect(
      await refusalOf(api.svix.endpoint.getStats(app, 'main', { since: new Date(0) })),
    ).toMatchObject({ status: 400, code: 'invalid_range' });

    expect(await refusalOf(messageAttempt.get(app, second.id, all[3].id))).toEqual(notFound);
    expect(await refusalOf(messageAttempt.listByEndpoint(app, 'main', { iterator: 'x' }))).toEqual(
      invalidAt('query', 'iterator'),
    );
    for (const attempt of [all[0], all[3]]) {
      await messageAttempt.expungeContent(app, first.id, attempt.id);
      expect(await messageAttempt.get(app, first.id, attempt.id)).toEqual({
        ...attempt,
        response: 'EXPUNGED',
      });
    }
    expect(await messageAttempt.get(app, first.id, all[2].id)).toEqual(all[2]);
  });

  it('are made by a resend for one message that awaits a retry, or that was never sent there', async () => {
    const { app, endpoint } = await addCustomer();
    endpoint.receiver.respond = () => 500;
    const [first] = [await send(app), await send(app)];
    await world.work();
    endpoint.receiver.respond = () => 200;
    const later = await addEndpoint(app);
    for (const { id } of [endpoint, later]) await api.svix.messageAttempt.resend(app, first.id, id);
    await world.work();
    expect([svixIdsAt(endpoint).slice(2), svixIdsAt(later)]).toEqual([[first.id], [first.id]]);
    const { data } = await api.svix.messageAttempt.listByMsg(app, first.id, { status: 0 });
    expect(data.map(({ triggerType }) => triggerType)).toEqual([1, 1]);

    const elsewhere = await addEndpoint(app, { channels: ['eu'] });
    expect(
      await refusalOf(api.svix.messageAttempt.resend(app, first.id, elsewhere.id)),
    ).toMatchObject({ status: 409 });
  });

  it("follow Svix's schedule, after which Recover sends the message again", async () => {
    const { app, endpoint } = await addCustomer();
    endpoint.receiver.respond = () => 500;
    const { id, timestamp: since } = await send(app);
    for (const seconds of [0, 5, 300, 1800, 7200, 18_000, 36_000, 36_000])
      await world.work(seconds * 1.25);
    expect(
      idsOf(await api.svix.messageAttempt.listAttemptedMessages(app, endpoint.id, { status: 2 })),
    ).toEqual([id]);

    endpoint.receiver.respond = () => 200;
    expect(await api.svix.endpoint.recover(app, endpoint.id, { since })).toMatchObject({
      status: 'running',
      task: 'endpoint.recover',
    });
    await world.work(1);
    expect(svixIdsAt(endpoint)).toEqual(Array(9).fill(id));
    const { data } = await api.svix.messageAttempt.listByMsg(app, id);
    expect(data.map(({ triggerType }) => triggerType)).toEqual([1, ...Array(8).fill(0)]);
    expect(
      await refusalOf(api.svix.endpoint.recover(app, endpoint.id, { since: new Date(0) })),
    ).toEqual(invalidAt('body', 'since'));
  });
});

it("sends the first of a type's examples", async () => {
  const { app, endpoint } = await addCustomer();
  const sendExample = (eventType: string) =>
    api.svix.endpoint.sendExample(app, endpoint.id, { eventType });
  await api.svix.eventType.create({
    name: 'shown',
    description: '',
    schemas: { 1: { examples: [{ n: 1 }, { n: 2 }] } },
  });
  await api.svix.eventType.create({ name: 'bare', description: '' });

  const example = await sendExample('shown');
  expect([svixIdsAt(endpoint), bodiesAt(endpoint)]).toEqual([[example.id], ['{"n":1}']]);
  expect(await api.svix.message.get(app, example.id)).toEqual(example);
  expect((await api.svix.messageAttempt.listByMsg(app, example.id)).data).toMatchObject([
    { status: 0 },
  ]);
  expect((await sendExample('svix.ping')).id).toBe(svixIdsAt(endpoint)[1]);
  expect(await refusalOf(sendExample('bare'))).toMatchObject({
    status: 400,
    code: 'invalid_scheme',
  });
  expect(await refusalOf(sendExample('unknown'))).toEqual(notFound);
});
