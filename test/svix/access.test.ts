import { describe, expect, it } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { createOrganizationKey } from '@/lib/identity/keys/create-key';
import { redeemLink } from '@/lib/identity/sign-in/links';
import { findSessionActor } from '@/lib/identity/sign-in/sessions';
import { idsOf, notFound, refusalOf, sharedSvix } from './fixture';

const { world, api, clientOf, request, addApp, addEndpoint, send } = sharedSvix();

const readers = ['read', 'confined', 'viewer', 'portal'];
const managers = ['portal'];

/** Each operation, with who may use it besides a live admin key. The deletions come last. */
async function setScene() {
  const { id } = await addApp();
  const { id: endpointId, url } = await addEndpoint(id);
  const { id: messageId, timestamp: since } = await send(id);
  await world.work();
  const [attemptId] = idsOf(await api.svix.messageAttempt.listByMsg(id, messageId));
  const app = `/app/${id}`;
  const endpoint = `${app}/endpoint/${endpointId}`;
  const message = `${app}/msg/${messageId}`;

  const ofProduct = [
    ['GET', '/app', readers],
    ['POST', '/app', [], { name: 'New' }],
    ['PUT', app, [], { name: 'Renamed' }],
    ['POST', '/event-type', [], { name: 'a', description: '' }],
    ['GET', '/event-type', readers],
    ['GET', '/event-type/a', readers],
    ['PUT', '/event-type/a', [], { description: 'A' }],
    ['PATCH', '/event-type/a', [], {}],
    ['DELETE', '/event-type/a', []],
  ];
  const ofApplication = [
    ['GET', app, readers],
    ['PATCH', app, [], {}],
    ['POST', `/auth/app-portal-access/${id}`, [], {}],
    ['GET', `${app}/endpoint`, readers],
    ['POST', `${app}/endpoint`, managers, { url }],
    ['GET', endpoint, readers],
    ['PUT', endpoint, managers, { url }],
    ['PATCH', endpoint, managers, {}],
    ['GET', `${endpoint}/secret`, []],
    ['POST', `${endpoint}/secret/rotate`, managers, {}],
    ['GET', `${endpoint}/headers`, readers],
    ['PUT', `${endpoint}/headers`, managers, { headers: {} }],
    ['PATCH', `${endpoint}/headers`, [], { headers: {} }],
    ['GET', `${endpoint}/stats`, readers],
    ['GET', `${endpoint}/msg`, readers],
    ['POST', `${endpoint}/recover`, managers, { since }],
    ['POST', `${endpoint}/send-example`, managers, { eventType: 'svix.ping' }],
    ['POST', `${app}/msg`, ['publish'], { eventType: 'a', payload: {} }],
    ['GET', `${app}/msg`, readers],
    ['GET', message, readers],
    ['GET', `${message}/endpoint`, readers],
    ['GET', `${app}/attempt/endpoint/${endpointId}`, readers],
    ['GET', `${app}/attempt/msg/${messageId}`, readers],
    ['GET', `${message}/attempt/${attemptId}`, readers],
    ['POST', `${message}/endpoint/${endpointId}/resend`, managers],
    ['DELETE', `${message}/attempt/${attemptId}/content`, []],
    ['DELETE', `${message}/content`, []],
    ['DELETE', `${app}/endpoint/${(await addEndpoint(id)).id}`, managers],
    ['DELETE', app, []],
  ];
  return { id, ofProduct, ofApplication };
}

const portalToken = async (app: string, wanted = {}) =>
  (await api.svix.authentication.appPortalAccess(app, wanted)).token;
const confinedKey = async (externalId: string) =>
  (await createOrganizationKey(world.ctx, systemActor, { productId: 'acme', externalId }, {}))
    .token;

it('lets each role do what it may, and nobody reach another application or product', async () => {
  const { id, ofProduct, ofApplication } = await setScene();
  const other = await addApp();
  const insiders = {
    publish: (await api.client('acme', 'live', 'publish')).token,
    read: (await api.client('acme', 'live', 'read')).token,
    confined: await confinedKey(id),
    viewer: await portalToken(id, { readOnly: true }),
    portal: await portalToken(id),
  };
  const withoutSvixApi = (await api.client('kennmarq')).token;
  const rival = (await api.client('rival')).token;
  const neighbours = [await confinedKey(other.id), await portalToken(other.id)];

  for (const operation of [...ofProduct, ...ofApplication]) {
    const [method, path, allowed, body] = operation;
    const statusAs = async (token: string) => (await request(method, path, body, token)).status;
    const title = `${method} ${path}`;
    expect([await statusAs('wrong'), await statusAs(withoutSvixApi)], title).toEqual([401, 403]);
    if (ofApplication.includes(operation)) {
      expect(await statusAs(rival), title).toBe(404);
      for (const token of neighbours) expect([403, 404], title).toContain(await statusAs(token));
    }
    for (const [role, token] of Object.entries(insiders)) {
      const status = await statusAs(token);
      expect(status < 300 ? 'allowed' : status, `${title} as ${role}`).toBe(
        allowed.includes(role) ? 'allowed' : 403,
      );
    }
    const isUsedUp = method === 'DELETE' && allowed.length > 0;
    if (!isUsedUp) expect(await statusAs(api.own.token), title).toBeLessThan(300);
  }
  for (const token of neighbours)
    expect(idsOf(await clientOf(token).application.list())).toEqual([other.id]);
  expect((await clientOf(rival).application.list()).data).toEqual([]);
});

it('keeps a test key to the endpoints and messages of its environment', async () => {
  const live = clientOf((await api.client('rival')).token);
  const test = clientOf((await api.client('rival', 'test')).token);
  const { id: app } = await addApp(live);
  const endpoint = await addEndpoint(app, {}, live);
  const message = await send(app, { eventId: 'both' }, live);
  await world.work();

  expect(await refusalOf(test.endpoint.getSecret(app, endpoint.id))).toEqual(notFound);
  expect(await refusalOf(test.messageAttempt.listByMsg(app, message.id))).toEqual(notFound);
  expect(await refusalOf(addApp(test))).toMatchObject({ status: 403 });
  const own = await send(app, { eventId: 'both' }, test);
  expect(idsOf(await test.message.list(app))).toEqual([own.id]);
});

it('tells a revoked key so, before any fault of its message', async () => {
  const { id } = await addApp();
  const svix = clientOf((await api.client('acme', 'live', 'publish')).token);
  await send(id, {}, svix);
  await world.ctx.db.apiKey.deleteMany({ where: { role: 'publish' } });
  expect(await refusalOf(send(id, { payload: 5 }, svix))).toEqual({
    status: 401,
    code: 'authentication_failed',
    detail: expect.any(String),
  });
});

it('answers health without a key, and 501 for what it lacks', async () => {
  await clientOf('no key').health.get();
  expect((await request('HEAD', '/health/ping', undefined, '')).status).toBe(204);
  const { id } = await addApp();
  const lacking = {
    status: 501,
    code: 'not_implemented',
    detail: expect.stringContaining('does not implement'),
  };
  expect(await refusalOf(api.svix.integration.list(id))).toEqual(lacking);
  expect(await refusalOf(api.svix.authentication.expireAll(id, {}))).toEqual(lacking);
  expect(await refusalOf(api.svix.message.expungeAllContents(id))).toEqual(lacking);
  expect((await request('GET', '/applications')).status).toBe(404);
});

describe('portal access', () => {
  async function open(wanted: object) {
    const uid = `visited-${Object.keys(wanted).join('-')}`;
    const { url, token } = await api.svix.authentication.appPortalAccess(uid, {
      application: { name: 'A', uid },
      ...wanted,
    });
    const session = await redeemLink(world.ctx, { token: new URL(url).searchParams.get('token') });
    return { svix: clientOf(token), token, visitor: () => findSessionActor(world.ctx, session) };
  }

  it('ends with its expiry, for the token and for the browser', async () => {
    const { svix, token, visitor } = await open({ expiry: 600, capabilities: ['ViewBase'] });
    world.clock.advance(599);
    expect(await visitor()).toMatchObject({ kind: 'portal', role: 'member' });
    expect((await svix.application.list()).data).toHaveLength(1);
    expect((await request('GET', '/events', undefined, token)).status).toBe(401);

    world.clock.advance(1);
    expect(await visitor()).toBeNull();
    expect(await refusalOf(svix.application.list())).toMatchObject({ status: 401 });
  });

  it('ends with a logout, which a key cannot do', async () => {
    const { svix, visitor } = await open({ sessionId: 'ann@customer.example' });
    expect(await visitor()).toMatchObject({ role: 'owner', email: 'ann@customer.example' });
    expect(await refusalOf(api.svix.authentication.logout())).toMatchObject({ status: 403 });

    await svix.authentication.logout();
    expect(await visitor()).toBeNull();
    expect(await refusalOf(svix.application.list())).toMatchObject({ status: 401 });
  });
});
