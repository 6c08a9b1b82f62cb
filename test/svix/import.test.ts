// From one Postbode to another, through a front that can answer as Svix's hosted service would.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { Svix, Webhook } from 'svix';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { systemActor } from '@/lib/access';
import { importFromSvix } from '@/lib/svix';
import { serveApi } from '../support/api';
import { sharedWorld } from '../support/world';
import { sharedSvix, writeProducts } from './fixture';

const { world: former, api, addApp } = sharedSvix();
const world = sharedWorld({ config: { productsDir: writeProducts() } });
let served, here: Svix, receiver;

/** Answers in place of the source, by a pattern of the path. */
const standIns = new Map<RegExp, object>();
let requestsToThrottle = 0;

const front = createServer(async ({ url, headers }, response) => {
  if (requestsToThrottle-- > 0) return void response.writeHead(429).end('Slow down.');
  const [, standIn] = [...standIns].find(([pattern]) => pattern.test(url)) ?? [];
  if (standIn) return void response.end(JSON.stringify(standIn));
  // Pages of two make each list take several.
  const answer = await fetch(api.url + url.replace('limit=250', 'limit=2'), {
    headers: { authorization: headers.authorization },
  });
  response.writeHead(answer.status).end(await answer.text());
});

beforeAll(async () => {
  await once(front.listen(0, '127.0.0.1'), 'listening');
  served = await serveApi(world.ctx);
  here = new Svix((await served.client('acme')).token, { serverUrl: served.url, numRetries: 0 });
  receiver = await world.addReceiver();
  former.ctx.config.allowedOrigins.add(receiver.origin);
});

afterAll(async () => {
  front.close();
  await served.stop();
});

async function runImport(options = {}, server = {}) {
  const said: string[] = [];
  const result = await importFromSvix(
    world.ctx,
    systemActor,
    { product: 'acme', environment: 'live', ...options },
    { url: `http://127.0.0.1:${front.address().port}/api/v1/`, token: api.own.token, ...server },
    { remark: ({ subject, message }) => said.push(`${subject}: ${message}`), progress() {} },
  );
  return { ...result, said: said.sort() };
}

const addEndpoint = (app: string, settings = {}) =>
  api.svix.endpoint.create(app, { url: `${receiver.origin}/private-path`, ...settings });

const settingsOf = (item: object) => ({ ...item, id: null, createdAt: null, updatedAt: null });

test('copies an environment, which a dry run foretells and a second run leaves alone', async () => {
  const schemas = { 1: { type: 'object', examples: [{ total: 5 }] } };
  const type = await api.svix.eventType.create({
    name: 'order.paid',
    description: 'Paid',
    schemas,
  });
  for (const name of ['order.sent', 'order.lost'])
    await api.svix.eventType.create({ name, description: '' });
  const app = await api.svix.application.create({
    name: 'Bakery',
    uid: 'bakery',
    metadata: { region: 'eu' },
  });
  const nameless = await api.svix.application.create({ name: 'No uid' });
  const empty = await addApp();
  const orders = await addEndpoint(app.id, {
    uid: 'orders',
    description: 'Orders',
    filterTypes: ['order.paid'],
    channels: ['north'],
    metadata: { team: 'a' },
    rateLimit: 5,
    headers: { 'X-Team': 'billing', Authorization: 'Bearer hidden' },
  });
  const disabled = await addEndpoint(app.id, { disabled: true });
  await addEndpoint(app.id, { uid: 'mixed', filterTypes: ['order.sent', 'order.lost'] });
  await addEndpoint(nameless.id, { uid: 'lost', filterTypes: ['order.lost'] });
  await api.svix.eventType.delete('order.lost');

  const foretold = await runImport({ dryRun: true });
  expect((await here.application.list()).data).toEqual([]);
  expect((await here.eventType.list()).data).toEqual([]);
  requestsToThrottle = 2;
  const result = await runImport();
  expect(result).toMatchObject({
    types: { added: 3 },
    applications: { added: 3 },
    endpoints: { added: 3 },
    refused: 1,
    said: [
      `application ${nameless.id}, endpoint lost: takes only types that are archived or missing here: order.lost.`,
      'application bakery, endpoint mixed: no longer takes these types, which are archived or missing here: order.lost.',
      expect.stringMatching(
        /^application bakery, endpoint orders: .* set them yourself: Authorization\.$/i,
      ),
    ],
  });
  expect(foretold).toEqual({ ...result, organizations: expect.anything() });
  await api.svix.endpoint.delete(nameless.id, 'lost');

  expect(settingsOf(await here.eventType.get('order.paid'))).toEqual(settingsOf(type));
  expect(await here.eventType.get('order.lost')).toHaveProperty('archived', true);
  for (const each of [app, nameless, empty]) {
    expect(settingsOf(await here.application.get(each.id))).toEqual(settingsOf(each));
  }
  expect(settingsOf(await here.endpoint.get('bakery', 'orders'))).toEqual(settingsOf(orders));
  // The old id still finds an endpoint that has no uid, also after it was replaced whole.
  expect(settingsOf(await here.endpoint.get('bakery', disabled.id))).toEqual(settingsOf(disabled));
  await here.endpoint.update('bakery', disabled.id, { url: disabled.url, disabled: true });
  expect(await here.endpoint.get('bakery', disabled.id)).toHaveProperty('disabled', true);

  await here.message.create('bakery', {
    eventType: 'order.paid',
    payload: { total: 5 },
    channels: ['north'],
  });
  await world.work(1);
  const [{ body, headers }, ...others] = receiver.requests;
  const { key } = await api.svix.endpoint.getSecret('bakery', 'orders');
  const sentAt = new Date(Number(headers['svix-timestamp']) * 1000);
  expect(headers['svix-signature']).toBe(new Webhook(key).sign(headers['svix-id'], sentAt, body));
  expect([headers['x-team'], others]).toEqual(['billing', []]);

  expect(await runImport()).toMatchObject({
    types: { unchanged: 3 },
    applications: { unchanged: 3 },
    endpoints: { unchanged: 3 },
    notes: 2,
  });
});

test('a later run takes what changed at Svix, and keeps what changed here', async () => {
  const app = await addApp();
  await api.svix.eventType.create({ name: 'theirs', description: 'Old' });
  await api.svix.eventType.create({ name: 'ours', description: 'Old' });
  await addEndpoint(app.id, { uid: 'theirs' });
  await addEndpoint(app.id, { uid: 'ours', disabled: true });
  await addEndpoint(app.id, { uid: 'gone' });
  await runImport();

  former.clock.set(new Date(world.clock.now().getTime() + 60_000));
  world.clock.advance(120);
  await api.svix.eventType.patch('theirs', { description: 'New' });
  await api.svix.application.patch(app.id, { name: 'Mill', uid: 'mill' });
  await api.svix.endpoint.patch(app.id, 'theirs', { disabled: true });
  await api.svix.endpoint.rotateSecret(app.id, 'theirs', {});
  await api.svix.endpoint.delete(app.id, 'gone');
  await here.eventType.patch('ours', { description: 'Mine' });
  await here.endpoint.patch(app.id, 'ours', { disabled: false, description: 'Mine' });

  expect(await runImport()).toMatchObject({
    types: { changed: 1 },
    applications: { changed: 1 },
    endpoints: { added: 0, changed: 1 },
    absent: [{ organization: app.id }],
  });
  expect(await here.eventType.get('theirs')).toHaveProperty('description', 'New');
  expect(await here.eventType.get('ours')).toHaveProperty('description', 'Mine');
  expect(await here.application.get('mill')).toMatchObject({ id: app.id, name: 'Mill' });
  expect(await here.endpoint.get('mill', 'theirs')).toHaveProperty('disabled', true);
  expect(await here.endpoint.get('mill', 'ours')).toMatchObject({
    disabled: false,
    description: 'Mine',
  });
  expect(await here.endpoint.getSecret('mill', 'theirs')).toEqual(
    await api.svix.endpoint.getSecret('mill', 'theirs'),
  );
});

test('names what it cannot carry over, and never joins two customers', async () => {
  const app = await addApp();
  const madeHere = await here.application.create({ name: app.name, uid: app.uid });
  const changing = await addEndpoint(app.id, { uid: 'changing' });
  const asymmetric = await addEndpoint(app.id, { uid: 'asymmetric' });
  standIns.set(new RegExp(`${changing.id}/transformation`), { enabled: true, code: 'handler' });
  standIns.set(new RegExp(`${asymmetric.id}/secret`), { key: 'whpk_AAAA' });

  const { said } = await runImport();
  expect(said.filter((line) => line.includes(app.uid))).toEqual([
    expect.stringContaining('Ed25519'),
    expect.stringContaining('its transformation is not copied'),
    expect.stringContaining(`is here already, with the id ${madeHere.id}`),
  ]);
  expect(said.join()).not.toMatch(/private-path|whpk_|billing|hidden/);

  await api.svix.application.delete(app.id);
  await api.svix.application.create({ name: 'Another customer', uid: app.uid });
  await addEndpoint(app.uid);
  expect((await runImport()).said).toContainEqual(expect.stringContaining('has it already'));
  expect((await here.endpoint.list(madeHere.id)).data).toMatchObject([
    { uid: 'changing', disabled: true },
  ]);
});

test('says what is wrong with the key, the URL or the product', async () => {
  await expect(runImport({}, { token: 'wrong' })).rejects.toThrow('Check SVIX_TOKEN');
  const { token } = await api.client('acme', 'live', 'read');
  await expect(runImport({}, { token })).rejects.toThrow('may read everything');
  await expect(runImport({}, { url: 'svix' })).rejects.toThrow('must start with https://');
  await expect(runImport({ product: 'kennmarq' })).rejects.toThrow('"svixApi": true');
  standIns.set(/event-type/, { page: 'Welcome' });
  await expect(runImport()).rejects.toThrow('is not what Svix gives');
});
