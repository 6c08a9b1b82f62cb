import Stripe from 'stripe';
import { createClient } from '@/sdk/src/client';
import { describe, expect, test } from 'vitest';
import type { Receiver } from '../support/receiver';
import { expectProblem, sharedApi } from './fixture';

const { world, api, addCustomer, addHistory } = sharedApi();

const act = (endpoint: { id: string }, action: string, body?: object) =>
  api.kennmarq.post(`/endpoints/${endpoint.id}/${action}`, body);
const resend = (deliveryId: string) => api.kennmarq.post(`/deliveries/${deliveryId}/resend`);
const getDelivery = async (id: string) => (await api.kennmarq.get(`/deliveries/${id}`)).json;

/** For each secret, whether it verifies the receiver's latest request. */
function verifies(receiver: Receiver, secrets: string[]) {
  const { body, headers } = receiver.requests.at(-1)!;
  const signature = headers['kennmarq-signature']!;
  const now = world.clock.now().getTime();
  return secrets.map((secret) => {
    try {
      Stripe.webhooks.constructEvent(body, signature, secret, 300, undefined, now);
      return true;
    } catch {
      return false;
    }
  });
}

describe('a rotation', () => {
  test('signs with both secrets until the overlap is ended', async () => {
    const { endpoint } = await addCustomer();
    const rotated = await act(endpoint, 'rotate-secret');
    const secrets = [endpoint.secret, rotated.json.secret];
    const inADay = new Date(world.clock.now().getTime() + 24 * 3600 * 1000).toISOString();
    expect(rotated.json.old_secrets_expire_at).toEqual([inADay]);
    await act(endpoint, 'test');
    expect(verifies(endpoint.receiver, secrets)).toEqual([true, true]);

    expect((await act(endpoint, 'end-overlap')).json.old_secrets_expire_at).toEqual([]);
    await act(endpoint, 'test');
    expect(verifies(endpoint.receiver, secrets)).toEqual([false, true]);
  });

  test('to a sixth secret is refused, naming a way out that works', async () => {
    const { endpoint } = await addCustomer();
    for (let count = 2; count <= 5; count += 1) await act(endpoint, 'rotate-secret');

    const refused = await act(endpoint, 'rotate-secret');
    expectProblem(refused, 409, 'too_many_secrets');
    expect(refused.json.detail).toContain('end_overlap');
    const rotated = await act(endpoint, 'rotate-secret', { end_overlap: true });
    expect(rotated.json.old_secrets_expire_at).toEqual([]);
  });
});

test('the client sets up a filtered, ordered endpoint, and skips what holds it up', async () => {
  const organization = await world.addOrganization('kennmarq');
  const { origin: url } = await world.addReceiver();
  const client = createClient({ url: api.url, key: api.kennmarq.token });
  const filter = { 'shop.id': 's_1', total: { $gte: 100 } };
  const made = await client.createEndpoint(organization.externalId, { url, filter, ordered: true });
  expect(made).toMatchObject({ filter, ordered: true, secret: expect.any(String) });
  await expect(
    client.updateEndpoint(made.id, { filter: { 'shop.id': undefined } }),
  ).rejects.toThrow('shop.id has no valid value');
  expect(await client.updateEndpoint(made.id, { filter: null })).toMatchObject({
    filter: null,
    ordered: true,
  });

  const { json } = await api.kennmarq.get(`/events/${await world.publish(organization)}`);
  await client.skipDelivery(json.outcomes[0].delivery_id);
  expect(await getDelivery(json.outcomes[0].delivery_id)).toMatchObject({ status: 'cancelled' });
});

test('paused endpoints are listed across organizations, and resumed in one call', async () => {
  const [first, second] = [await addCustomer(), await addCustomer()];
  const failing = await addHistory(500);
  const foreign = await world.addEndpoint(await world.addOrganization('korzen'));
  await api.korzen.post(`/endpoints/${foreign.id}/pause`);
  for (const { endpoint } of [first, second]) await act(endpoint, 'pause');
  const list = async (query: string) => (await api.kennmarq.get(`/endpoints?${query}`)).json;

  const page = await list('status=paused&limit=1');
  expect(page.data).toMatchObject([{ id: second.endpoint.id, organization: second.org }]);
  expect(await list(`status=paused&cursor=${page.next_cursor}`)).toMatchObject({
    data: [{ id: first.endpoint.id }],
    next_cursor: null,
  });
  const client = createClient({ url: api.url, key: api.kennmarq.token });
  expect(await client.listEndpoints({ status: 'failing' })).toMatchObject([
    { id: failing.endpoint.id },
  ]);

  const ids = [first.endpoint.id, foreign.id, 'x', failing.endpoint.id, second.endpoint.id];
  expect(await client.resumeEndpoints(ids)).toMatchObject([
    { id: ids[0], resumed: true },
    { id: ids[1], error: { code: 'not_found' } },
    { id: ids[2], error: { code: 'not_found' } },
    { id: ids[3], resumed: false },
    { id: ids[4], resumed: true },
  ]);
  expect((await list('status=paused')).data).toEqual([]);
  expect((await list('status=active&limit=2')).data).toMatchObject([
    { id: ids[4] },
    { id: ids[0] },
  ]);
  expect(await world.ctx.db.auditEntry.count({ where: { action: 'endpoint_resumed' } })).toBe(2);

  const tooMany = await api.kennmarq.post('/endpoints/resume', { ids: Array(1001).fill(ids[0]) });
  expectProblem(tooMany, 422, 'invalid_request');
});

describe('a test', () => {
  test('tells what the endpoint answered, and leaves its health alone', async () => {
    const { endpoint } = await addCustomer();
    endpoint.receiver.respond = (_request, response) => void response.writeHead(418).end('Tea');
    const { status, json } = await act(endpoint, 'test');

    expect(status).toBe(200);
    expect(json).toMatchObject({ ok: false, status: 418, response: 'Tea' });
    expect(json.error).toContain('418');
    expect((await api.kennmarq.get(`/endpoints/${endpoint.id}`)).json.status).toBe('active');
    expect(await getDelivery(json.delivery_id)).toMatchObject({ kind: 'test', status: 'failed' });
    expectProblem(await resend(json.delivery_id), 409, 'not_resendable');
  });

  test("can send a type's example, also while paused", async () => {
    const { endpoint } = await addCustomer();
    await act(endpoint, 'pause');
    const { json } = await act(endpoint, 'test', { event_type: 'mark.failed' });

    expect(json).toMatchObject({ ok: true, status: 200, error: null });
    expect(endpoint.bodies()).toMatchObject([{ type: 'mark.failed', data: { kind: 'clip' } }]);
    expectProblem(await act(endpoint, 'test', { event_type: 'mark.done' }), 422, 'unknown_type');
  });

  test('is allowed 10 times a minute', async () => {
    const { endpoint } = await addCustomer();
    for (let count = 1; count <= 10; count += 1) await act(endpoint, 'test');

    const refused = await act(endpoint, 'test');
    expectProblem(refused, 429, 'rate_limited');
    expect(endpoint.receiver.requests).toHaveLength(10);
    world.clock.advance(Number(refused.headers.get('retry-after')));
    expect((await act(endpoint, 'test')).json.ok).toBe(true);
  });
});

test('retry gives one extra attempt, after which the schedule stands', async () => {
  const { endpoint, deliveryId } = await addHistory(500);
  const before = await getDelivery(deliveryId);
  expectProblem(await resend(deliveryId), 409, 'not_resendable');

  expect((await act(endpoint, 'retry')).json).toEqual({ count: 1 });
  await world.work();
  expect(await getDelivery(deliveryId)).toMatchObject({
    status: 'pending',
    next_attempt_at: before.next_attempt_at,
    attempts: [{ extra: false }, { extra: true }],
  });
});

test('resend is refused while paused, and afterwards works again and again', async () => {
  const { endpoint, deliveryId } = await addHistory();
  expect((await act(endpoint, 'pause')).json).toMatchObject({ status: 'paused' });
  expectProblem(await resend(deliveryId), 409, 'endpoint_paused');
  expect((await act(endpoint, 'resume')).json).toMatchObject({ status: 'active' });

  for (const attemptCount of [2, 3]) {
    expect((await resend(deliveryId)).json).toMatchObject({ id: deliveryId, status: 'pending' });
    await world.work();
    const delivery = await getDelivery(deliveryId);
    expect(delivery).toMatchObject({ status: 'delivered', attempt_count: attemptCount });
  }
  const [first, ...again] = endpoint.receiver.requests.map(({ body }) => body);
  expect(again).toEqual([first, first]);
});

describe('recover', () => {
  test('counts first, then sends what a pause held back, and nothing twice', async () => {
    const from = world.clock.now().toISOString();
    const { organization, endpoint, eventId: cancelledId } = await addHistory(500);
    await act(endpoint, 'pause');
    const pausedId = await world.publish(organization);
    expectProblem(await act(endpoint, 'recover', { from }), 409, 'endpoint_paused');

    endpoint.receiver.respond = () => 200;
    await act(endpoint, 'resume');
    expect((await act(endpoint, 'recover', { from, dry_run: true })).json).toMatchObject({
      count: 2,
    });
    await world.work();
    expect(endpoint.bodies()).toHaveLength(1);

    expect((await act(endpoint, 'recover', { from })).json).toMatchObject({ count: 2 });
    expect((await act(endpoint, 'recover', { from })).json).toMatchObject({ count: 0 });
    await world.work();
    const [, ...recovered] = endpoint.bodies();
    expect(recovered.map(({ id }) => id).sort()).toEqual([cancelledId, pausedId].sort());
  });

  test('without a range takes what the endpoint missed, unless that is dismissed', async () => {
    const { endpoint } = await addHistory(500);
    await act(endpoint, 'pause');
    const { missed } = (await act(endpoint, 'resume')).json;
    const now = world.clock.now().toISOString();
    expect(missed).toEqual({ count: 1, capped: false, since: now, until: now });
    expect((await act(endpoint, 'recover', { dry_run: true })).json).toMatchObject({ count: 1 });

    expect((await act(endpoint, 'dismiss-missed')).json.missed).toBeNull();
    expect((await act(endpoint, 'recover')).json).toMatchObject({ count: 0 });
  });

  test.each([
    [{ from: 'yesterday' }, 'from'],
    [{ from: '2027-02-02T00:00:00Z', to: '2027-02-01T00:00:00Z' }, 'to'],
    [{ from: '2027-02-01T00:00:00Z', dryRun: true }, 'dryRun'],
  ])('refuses %j', async (body, field) => {
    const { endpoint } = await addCustomer();
    expectProblem(await act(endpoint, 'recover', body), 422, 'invalid_request', field);
  });
});

test('replay answers with an operation to follow, and the event shows both journeys', async () => {
  const { endpoint, org, eventId, deliveryId } = await addHistory();
  expectProblem(await act(endpoint, 'replay', {}), 422, 'invalid_request');
  const preview = await act(endpoint, 'replay', { organization: org, dry_run: true });
  expect(preview.json).toMatchObject({ count: 1, operation_id: null, sample: [{ id: eventId }] });

  const { operation_id } = (await act(endpoint, 'replay', { ids: [eventId] })).json;
  const progress = async () => (await api.kennmarq.get(`/operations/${operation_id}`)).json;
  expect(await progress()).toMatchObject({ kind: 'replay', status: 'running', total: 1, done: 0 });
  await world.work();
  expect(await progress()).toMatchObject({ status: 'finished', total: 1, done: 1 });

  expect(endpoint.bodies().map(({ id }) => id)).toEqual([eventId, eventId]);
  expect((await api.kennmarq.get(`/events/${eventId}`)).json).toMatchObject({
    outcomes: [{ outcome: 'delivered', delivery_id: deliveryId }],
    replays: [{ operation_id, endpoint_id: endpoint.id, status: 'delivered' }],
  });
});

test('the Node client starts and follows operations, and never drops a condition', async () => {
  const { endpoint, org: organization, eventId } = await addHistory();
  const client = createClient({ url: api.url, key: api.kennmarq.token });
  const { operation_id } = await client.replay(endpoint.id, { from: new Date(0) });
  expect(await client.getOperation(operation_id!)).toMatchObject({ kind: 'replay', total: 1 });
  expect(await client.recover(endpoint.id)).toMatchObject({ count: 0 });

  for (const action of [client.withdraw, client.erase]) {
    expect(await action({ ids: [eventId], dry_run: true })).toMatchObject({ count: 1, arrived: 1 });
    for (const lost of [{ reference: undefined }, { from: new Date('soon') }]) {
      const asked = action({ organization, ...lost });
      await expect(asked).rejects.toMatchObject({ code: 'invalid_request' });
    }
  }
  await expect(client.getOperation('unknown')).rejects.toMatchObject({ code: 'not_found' });
});
