import { Webhook } from 'standardwebhooks';
import { beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import { systemActor, type Actor } from '@/lib/access/actor';
import { createAlertEndpoint, deleteAlertEndpoint, listAlertEndpoints } from '@/lib/alerts';
import {
  createEndpoint,
  deleteEndpoint,
  getEndpoint,
  pauseEndpoint,
  resumeEndpoint,
  retryEndpoint,
  sendTest,
  updateEndpoint,
} from '@/lib/endpoints';
import { getDeliveryReport, listDeliveries, listEvents } from '@/lib/history';
import { checkProducts } from '@/lib/installation/check-products';
import { removeProduct } from '@/lib/installation/remove-product';
import { listOrganizations } from '@/lib/organizations';
import { getFirstSteps, getOverview } from '@/lib/overview';
import { expireUnread } from '@/lib/polling';
import { pruneHistory } from '@/lib/retention';
import { createClient } from '@/sdk/src/client';
import { apiClient, serveApi } from '../support/api';
import { sharedWorld } from '../support/world';

const world = sharedWorld({
  products: {
    kennmarq: {
      retryDelaysSeconds: [60, 60],
      pauseAfterSeconds: 7200,
      body: 'data',
      modes: ['event', 'poll'],
      secretPrefix: 'own_',
      plans: new Map([
        ['tiny', 1],
        ['standard', null],
      ]),
    },
  },
});
beforeEach(() => world.reset());

async function addListener(input = {}, actor: Actor = world.key('kennmarq')) {
  const receiver = await world.addReceiver();
  const url = `${receiver.origin}/on-call`;
  const made = await createAlertEndpoint(world.ctx, actor, { url, ...input });
  const bodies = () => receiver.requests.map(({ body }) => JSON.parse(body.toString()));
  return { ...made, receiver, bodies, types: () => bodies().map(({ type }) => type) };
}

/** An endpoint that has failed once, with an answer that echoes its URL. */
async function addBroken() {
  const organization = await world.addOrganization('kennmarq');
  const endpoint = await world.addEndpoint(organization);
  endpoint.receiver.respond = ({ path }, response) => void response.writeHead(500).end(path);
  await world.publish(organization);
  await world.work();
  return { organization, endpoint };
}

const stateLines = () =>
  world.logLines.map((line) => JSON.parse(line)).filter(({ msg }) => /endpoint is now/.test(msg));

describe('alerts', () => {
  it('tell once of a second failure and once of the recovery, in the usual envelope', async () => {
    const listener = await addListener();
    const { organization, endpoint } = await addBroken();
    await world.publish(organization);
    await world.work();
    expect(listener.types()).toEqual([]);

    await world.work(60);
    expect(listener.bodies()).toEqual([
      {
        id: expect.stringMatching(/^evt_/),
        object: 'event',
        type: 'endpoint.failing',
        livemode: true,
        created: world.clock.now().getTime() / 1000,
        data: {
          product: 'kennmarq',
          organization: organization.externalId,
          endpoint_id: endpoint.id,
          origin: endpoint.origin,
          cause: 'status',
          error: 'The endpoint answered 500 Internal Server Error.',
          status: 500,
          delivery_id: expect.any(String),
        },
      },
    ]);
    const [{ headers, body }] = listener.receiver.requests;
    expect(listener.secret).toMatch(/^whsec_/);
    expect(headers['webhook-signature']).toBe(
      new Webhook(listener.secret).sign(headers['webhook-id'], world.clock.now(), body),
    );

    endpoint.receiver.respond = () => 200;
    await world.work(60);
    await world.publish(organization);
    await world.work();
    expect(listener.types()).toEqual(['endpoint.failing', 'endpoint.recovered']);
  });

  it('tell of no recovery from trouble that was not told', async () => {
    const early = await addBroken();
    await retryEndpoint(world.ctx, systemActor, early.endpoint.id);
    await world.work();
    const listener = await addListener();
    const brief = await addBroken();

    for (const { endpoint } of [early, brief]) endpoint.receiver.respond = () => 200;
    await world.work(60);
    expect(await world.ctx.db.delivery.count({ where: { status: 'delivered' } })).toBe(2);
    expect(listener.types()).toEqual([]);
  });

  it('tell of losses once an hour, of the pause, and of the first success after it', async () => {
    const all = await addListener();
    const pauses = await addListener({ event_types: ['endpoint.paused', 'endpoint.recovered'] });
    const { organization, endpoint } = await addBroken();
    async function loseOne(afterSeconds: number) {
      world.clock.advance(afterSeconds);
      await world.publish(organization);
      for (const seconds of [0, 60, 60]) await world.work(seconds);
    }

    await loseOne(0);
    await loseOne(3000);
    expect(all.types()).toEqual(['endpoint.failing', 'delivery.failed']);

    await loseOne(4000);
    expect(all.types().slice(2).sort()).toEqual(['delivery.failed', 'endpoint.paused']);
    expect(pauses.bodies()).toMatchObject([{ data: { reason: 'failures', status: 500 } }]);

    endpoint.receiver.respond = () => 200;
    await resumeEndpoint(world.ctx, systemActor, endpoint.id);
    await world.publish(organization);
    await world.work();
    expect(pauses.types()).toEqual(['endpoint.paused', 'endpoint.recovered']);
    expect(JSON.stringify([all.bodies(), world.logLines])).not.toContain('/hooks');
    expect(stateLines().map(({ from, to, cause }) => [from, to, cause])).toEqual([
      ['active', 'failing', 'status'],
      ['failing', 'paused', 'failures'],
      ['paused', 'active', null],
    ]);
  });

  it('tell of each of many endpoints that fail together', async () => {
    const listener = await addListener();
    const pauses = await addListener({ event_types: ['endpoint.paused', 'endpoint.recovered'] });
    const broken = [await addBroken(), await addBroken(), await addBroken()];
    await world.work(60);
    const told = listener.bodies().map(({ data }) => data.endpoint_id);
    expect(told.sort()).toEqual(broken.map(({ endpoint }) => endpoint.id).sort());

    for (const { endpoint } of broken) endpoint.receiver.respond = () => 200;
    await world.work(60);
    expect(listener.types().slice(3)).toEqual(Array(3).fill('endpoint.recovered'));
    expect(pauses.types()).toEqual([]);
  });

  it('tell of a full quota once an hour, also in a chat channel', async () => {
    const listener = await addListener();
    const chat = await addListener({ format: 'slack' });
    const organization = await world.addOrganization('kennmarq', { plan: 'tiny' });
    await world.addEndpoint(organization);
    await Promise.all([1, 2, 3].map(() => world.publishMany(organization, 2)));
    await world.work();
    expect(listener.bodies()).toMatchObject([
      { type: 'quota.exceeded', data: { organization: organization.externalId, limit: 1 } },
    ]);
    expect(JSON.stringify(chat.bodies())).toContain(organization.externalId);

    world.clock.advance(3600);
    await world.publishMany(organization, 2);
    await world.work();
    expect(listener.types()).toEqual(['quota.exceeded', 'quota.exceeded']);
  });

  it('tell of a reader that stops, loses an event and comes back', async () => {
    const api = await serveApi(world.ctx);
    onTestFinished(() => api.stop());
    const listener = await addListener();
    const organization = await world.addOrganization('kennmarq');
    const polled = await createEndpoint(world.ctx, systemActor, organization, { mode: 'poll' });
    await world.publish(organization);
    for (const days of [2, 1, 28]) {
      world.clock.advance(days * 86_400);
      await expireUnread(world.ctx);
      await world.work();
    }

    await world.publish(organization);
    const reader = apiClient(api.url, polled.secret);
    const { json } = await reader.get(`/poll/${polled.id}`);
    await reader.get(`/poll/${polled.id}?cursor=${json.next_cursor}`);
    await world.work();
    expect(listener.types()).toEqual(['endpoint.failing', 'delivery.failed', 'endpoint.recovered']);
    expect(stateLines().map(({ to }) => to)).toEqual(['failing', 'active']);
    expect(listener.bodies().map(({ data }) => data.origin)).toEqual([null, null, null]);
  });

  it('reach only those who watch that product and environment', async () => {
    const listeners = [
      await addListener(),
      await addListener({}, systemActor),
      await addListener({}, world.key('kennmarq', 'admin', 'test')),
      await addListener({}, world.key('korzen')),
    ];
    const organization = await world.addOrganization('kennmarq');
    for (const environment of ['live', 'test']) {
      const { id } = await world.addEndpoint(organization, { environment });
      await Promise.all([1, 2].map(() => pauseEndpoint(world.ctx, systemActor, id)));
    }
    await world.work();

    const heard = listeners.map(({ bodies }) => bodies().map(({ livemode }) => livemode));
    expect(heard).toEqual([[true], [true], [false], []]);
    await expect(addListener({ product: 'korzen' })).rejects.toMatchObject({ code: 'not_found' });
    await expect(addListener({ environment: 'test' })).rejects.toThrow('environment');
  });

  it('are retried, and raise no alerts of their own', async () => {
    const witness = await addListener({}, systemActor);
    const down = await addListener();
    down.receiver.respond = () => 503;
    const { id } = await world.addEndpoint(await world.addOrganization('kennmarq'));
    await pauseEndpoint(world.ctx, systemActor, id);
    for (const seconds of [0, 5, 30]) await world.work(seconds);
    await pauseEndpoint(world.ctx, systemActor, down.id);
    await world.work();

    expect(down.types()).toEqual(Array(3).fill('endpoint.paused'));
    expect(witness.types()).toEqual(['endpoint.paused']);
  });

  it('are lost with their cause, as is its log line, if its transaction fails', async () => {
    const listener = await addListener();
    const { id } = await world.addEndpoint(await world.addOrganization('kennmarq'));
    const { db } = world.ctx;
    await db.$executeRawUnsafe('ALTER TABLE events ADD CONSTRAINT broken CHECK (false)');
    await expect(pauseEndpoint(world.ctx, systemActor, id)).rejects.toThrow('broken');
    await db.$executeRawUnsafe('ALTER TABLE events DROP CONSTRAINT broken');
    expect((await getEndpoint(world.ctx, systemActor, id)).status).toBe('active');
    expect(stateLines()).toEqual([]);

    await pauseEndpoint(world.ctx, systemActor, id);
    await world.work();
    expect(listener.bodies()).toMatchObject([{ data: { reason: 'manual', cause: 'manual' } }]);
  });
});

describe('an alert endpoint', () => {
  it('is made, listed and deleted through the API', async () => {
    const api = await serveApi(world.ctx);
    onTestFinished(() => api.stop());
    const client = await api.client('kennmarq');
    const url = `${(await world.addReceiver()).origin}/on-call`;

    const made = await client.post('/alert-endpoints', { url, event_types: ['endpoint.*'] });
    const { secret, ...endpoint } = made.json;
    expect([made.status, secret.slice(0, 6)]).toEqual([201, 'whsec_']);
    expect((await client.get('/alert-endpoints')).json.data).toEqual([endpoint]);
    expect((await client.get(`/endpoints/${endpoint.id}`)).status).toBe(404);

    const wrongType = await client.post('/alert-endpoints', { url, event_types: ['mark.failed'] });
    expect(wrongType.json.code).toBe('unknown_type');
    expect((await client.post('/alert-endpoints', { url: 'no' })).json.code).toBe('invalid_url');

    expect((await client.delete(`/alert-endpoints/${endpoint.id}`)).status).toBe(204);
    expect((await client.get('/alert-endpoints')).json.data).toEqual([]);

    const sdk = createClient({ url: api.url, key: client.token });
    const { id } = await sdk.createAlertEndpoint({ url, format: 'teams' });
    expect(await sdk.listAlertEndpoints()).toMatchObject([{ id, format: 'teams' }]);
    await sdk.deleteAlertEndpoint(id);
    await expect(sdk.deleteAlertEndpoint(id)).rejects.toMatchObject({ code: 'not_found' });
  });

  it('has a history of its own, and is no customer', async () => {
    const { ctx } = world;
    const listener = await addListener();
    const { id } = await world.addEndpoint(await world.addOrganization('kennmarq'));
    await pauseEndpoint(ctx, systemActor, id);
    await world.work(1);
    expect((await sendTest(ctx, systemActor, listener.id)).ok).toBe(true);
    await pauseEndpoint(ctx, systemActor, listener.id);

    const { items } = await listDeliveries(ctx, systemActor, { endpoint: listener.id });
    expect(items.map(({ type }) => type)).toEqual(['ping', 'endpoint.paused']);
    const report = await getDeliveryReport(ctx, systemActor, items[1].id);
    expect(report.body).toBe(listener.receiver.requests[0].body.toString());
    expect(report.events).toHaveLength(1);

    expect((await listDeliveries(ctx, systemActor, {})).items).toEqual([]);
    expect((await listEvents(ctx, systemActor, {})).items).toEqual([]);
    expect((await listOrganizations(ctx, systemActor, {})).items).toHaveLength(1);
    expect(await getOverview(ctx, systemActor)).toMatchObject({
      organizations: 1,
      paused: { total: 1 },
    });
    expect(await getFirstSteps(ctx, systemActor)).not.toBeNull();
    await expect(checkProducts(ctx, ctx.db, ctx.products)).resolves.toBeUndefined();
    await expect(deleteAlertEndpoint(ctx, systemActor, id)).rejects.toThrow('endpoint');

    world.clock.advance(31 * 86_400);
    await pruneHistory(ctx);
    expect([await ctx.db.event.count(), await ctx.db.delivery.count()]).toEqual([0, 0]);
  });

  it('goes with the product that it watches', async () => {
    await addListener();
    const ofAll = await addListener({}, systemActor);
    await removeProduct(world.ctx, systemActor, 'kennmarq');
    const { items } = await listAlertEndpoints(world.ctx, systemActor);
    expect(items.map(({ id }) => id)).toEqual([ofAll.id]);
  });
});

it("logs each change of an endpoint's state", async () => {
  const { organization, endpoint } = await addBroken();
  await updateEndpoint(world.ctx, systemActor, endpoint.id, { url: `${endpoint.url}/new` });
  await world.work();
  endpoint.receiver.respond = () => 200;
  await world.work(60);
  await deleteEndpoint(world.ctx, systemActor, endpoint.id);

  const lines = stateLines();
  expect(lines.map(({ to }) => to)).toEqual(['failing', 'active', 'failing', 'active', 'deleted']);
  for (const line of lines) {
    expect(line).toMatchObject({ endpointId: endpoint.id, organization: organization.externalId });
  }
});
