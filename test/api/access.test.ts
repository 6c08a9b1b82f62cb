import { describe, expect, test } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { createKey, createOrganizationKey } from '@/lib/identity/keys/create-key';
import { revokeKey } from '@/lib/identity/keys/manage-keys';
import { routeGroups } from '@/server/api/route-table';
import { apiClient, type ApiClient } from '../support/api';
import { expectProblem, idsOf, markEvent, sharedApi } from './fixture';

const { world, api, addHistory: addEvent } = sharedApi();

async function addHistory() {
  const history = await addEvent();
  const { json } = await api.kennmarq.post(`/endpoints/${history.endpoint.id}/recover`);
  return { ...history, operationId: json.operation_id as string };
}

type History = Awaited<ReturnType<typeof addHistory>>;

const publishers = ['live publish', 'test publish', 'live admin', 'test admin'];
const readers = ['live read', 'test read', 'live admin', 'test admin'];
const admins = ['live admin', 'test admin'];
const liveAdmins = ['live admin'];

/** Written out, so that it does not follow a mistake in the route table. */
const keysByCall = {
  'POST /events': publishers,
  'POST /events/bulk': publishers,
  'GET /event-types': readers,
  'GET /event-types/{name}': readers,
  'PUT /event-types/{name}': liveAdmins,
  'DELETE /event-types/{name}': liveAdmins,
  'PUT /organizations/{org}': liveAdmins,
  'GET /organizations': readers,
  'GET /organizations/{org}': readers,
  'DELETE /organizations/{org}': liveAdmins,
  'DELETE /organizations/{org}/members/{email}': liveAdmins,
  'POST /organizations/{org}/portal-links': liveAdmins,
  'POST /organizations/{org}/endpoints': admins,
  'GET /organizations/{org}/endpoints': readers,
  'POST /organizations/{org}/filter-preview': readers,
  'GET /endpoints': readers,
  'POST /endpoints/resume': admins,
  'GET /endpoints/{id}': readers,
  'PATCH /endpoints/{id}': admins,
  'DELETE /endpoints/{id}': admins,
  'POST /endpoints/{id}/rotate-secret': admins,
  'POST /endpoints/{id}/end-overlap': admins,
  'POST /endpoints/{id}/pause': admins,
  'POST /endpoints/{id}/resume': admins,
  'POST /endpoints/{id}/retry': admins,
  'POST /endpoints/{id}/test': admins,
  'POST /endpoints/{id}/recover': admins,
  'POST /endpoints/{id}/replay': admins,
  'GET /operations/{id}': readers,
  'POST /endpoints/{id}/dismiss-missed': admins,
  'POST /alert-endpoints': admins,
  'GET /alert-endpoints': admins,
  'DELETE /alert-endpoints/{id}': admins,
  'GET /events': readers,
  'GET /events/{id}': readers,
  'POST /events/withdraw': admins,
  'POST /events/erase': admins,
  'GET /deliveries': readers,
  'GET /deliveries/{id}': readers,
  'POST /deliveries/{id}/resend': admins,
  'POST /deliveries/{id}/skip': admins,
};
const calls = Object.keys(keysByCall);
const callsById = calls.filter((call) => call.includes('{id}'));
const callsByOrg = calls.filter((call) => call.includes('{org}') && !call.startsWith('PUT'));

/** Makes the call about this history's things or, without one, about things that do not exist. */
function make(client: ApiClient, call: string, history?: History) {
  const [method, template] = call.split(' ') as [string, string];
  const path = template
    .replace('{org}', history?.org ?? 'nobody')
    .replace('{email}', history?.organization.ownerEmail ?? 'owner@nobody.example')
    .replace('endpoints/{id}', `endpoints/${history?.endpoint.id}`)
    .replace('events/{id}', `events/${history?.eventId}`)
    .replace('operations/{id}', `operations/${history?.operationId}`)
    .replace('deliveries/{id}', `deliveries/${history?.deliveryId}`);
  return client.call(method, path);
}

async function statusesOf(client: ApiClient, someCalls: string[], history?: History) {
  const statuses: Record<string, number> = {};
  for (const call of someCalls) statuses[call] = (await make(client, call, history)).status;
  return statuses;
}

const all = (someCalls: string[], status: number) =>
  Object.fromEntries(someCalls.map((call) => [call, status]));

test('this file knows every call', () => {
  const routes = routeGroups.flatMap((group) => group.routes);
  expect(routes.map(({ method, path }) => `${method} ${path}`).sort()).toEqual(calls.toSorted());
});

describe('a key', () => {
  test.each(['', 'pb_live_unknown'])('such as "%s" gets 401 for every call', async (token) => {
    expect(await statusesOf(apiClient(api.url, token), calls)).toEqual(all(calls, 401));
  });

  test('is asked for by name when the header is missing', async () => {
    const response = await fetch(`${api.url}/api/v1/events`);
    expect(response.headers.get('www-authenticate')).toBe('Bearer');
    expect((await response.json()).detail).toContain('Authorization: Bearer');
  });

  test('may follow "bearer" in any case, and more than one space', async () => {
    const authorization = `bearer  ${api.korzen.token}`;
    const answer = await api.korzen.call('GET', '/events', undefined, { authorization });
    expect(answer.status).toBe(200);
  });

  test('stops working at the next request once it is revoked', async () => {
    const grant = { product: 'korzen', environment: 'live', role: 'read' };
    const { id, token } = await createKey(world.ctx, systemActor, grant);
    const client = apiClient(api.url, token);
    expect((await client.get('/events')).status).toBe(200);

    await revokeKey(world.ctx, systemActor, id);
    expectProblem(await client.get('/events'), 401, 'unauthorized');
  });

  test('is neither stored nor logged', async () => {
    const { token } = api.kennmarq;
    expect(JSON.stringify(await world.ctx.db.apiKey.findMany())).not.toContain(token);
    expect(world.logLines.join()).not.toContain(token);
  });
});

test.each([...new Set([...publishers, ...readers])])(
  'a %s key gets 403 for exactly the calls beyond its role',
  async (kind) => {
    const client = await api.client('kennmarq', ...kind.split(' '));
    const statuses = await statusesOf(client, calls);
    const beyond = Object.entries(keysByCall).filter(([, kinds]) => !kinds.includes(kind));
    expect(calls.filter((call) => statuses[call] === 403)).toEqual(beyond.map(([call]) => call));
  },
);

describe('what is not its own', () => {
  test("answers 404 to another product's key, and stays as it was", async () => {
    const history = await addHistory();
    const someCalls = [...callsById, ...callsByOrg];
    const before = await make(api.kennmarq, 'GET /endpoints/{id}', history);

    expect(await statusesOf(api.korzen, someCalls, history)).toEqual(all(someCalls, 404));
    expect((await make(api.kennmarq, 'GET /endpoints/{id}', history)).json).toEqual(before.json);
    for (const list of ['/organizations', '/events', '/deliveries']) {
      expect(idsOf(await api.korzen.get(list))).toEqual([]);
    }
    const event = {
      organization: history.org,
      type: 'bot',
      data: { request_id: 'r', class: 'bot' },
    };
    expectProblem(await api.korzen.post('/events', event), 422, 'unknown_organization');
  });

  test("answers 404 to the other environment's key", async () => {
    const history = await addHistory();
    const client = await api.client('kennmarq', 'test');

    expect(await statusesOf(client, callsById, history)).toEqual(all(callsById, 404));
    for (const list of ['/events', '/deliveries', `/organizations/${history.org}/endpoints`]) {
      expect(idsOf(await client.get(list))).toEqual([]);
    }
    const { json } = await client.post('/events', markEvent(history.org));
    expectProblem(await api.kennmarq.get(`/events/${json.id}`), 404, 'not_found');
  });

  test("answers 404 to another organization's key, which reads only its own", async () => {
    const [own, other] = [await addHistory(), await addHistory()];
    const owner = await world.person(own.organization.ownerEmail);
    const { token } = await createOrganizationKey(world.ctx, owner, own.organization, {});
    const client = apiClient(api.url, token);
    const reads = [...callsById, ...callsByOrg].filter((call) => keysByCall[call] === readers);
    const writes = calls.filter((call) => keysByCall[call] !== readers);

    expect(await statusesOf(client, reads, own)).toEqual(all(reads, 200));
    expect(await statusesOf(client, reads, other)).toEqual(all(reads, 404));
    expect(await statusesOf(client, writes, own)).toEqual(all(writes, 403));
    expect(idsOf(await client.get('/organizations'))).toEqual([own.org]);
    expect(idsOf(await client.get('/events'))).toEqual([own.eventId]);
    expect(idsOf(await client.get('/deliveries'))).toEqual([own.deliveryId]);
    expect(idsOf(await client.get(`/events?organization=${other.org}`))).toEqual([]);
    expect(idsOf(await client.get(`/events?delivery=${other.deliveryId}`))).toEqual([]);
    expect(idsOf(await client.get(`/deliveries?endpoint=${other.endpoint.id}`))).toEqual([]);
  });
});
