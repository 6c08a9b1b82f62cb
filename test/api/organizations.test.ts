import { describe, expect, test } from 'vitest';
import { expectProblem, idsOf, markEvent, sharedApi } from './fixture';

const { world, api, addHistory } = sharedApi();

const acme = { name: 'Acme', plan: 'starter' };

async function ownersOf(externalId: string) {
  const rows = await world.ctx.db.membership.findMany({
    where: { role: 'owner', organization: { externalId } },
    include: { user: true },
  });
  return rows.map((row) => row.user.email).sort();
}

describe('putting an organization', () => {
  test('creates it, and then updates it', async () => {
    const created = await api.korzen.put('/organizations/Acme.EU_1', acme);
    const updated = await api.korzen.put('/organizations/Acme.EU_1', { name: ' B ', plan: 'pro' });

    expect([created.status, updated.status]).toEqual([201, 200]);
    expect(created.json).toMatchObject({ id: 'Acme.EU_1', ...acme });
    expect(updated.json).toEqual({ ...created.json, name: 'B', plan: 'pro' });
    expect((await api.korzen.get('/organizations/Acme.EU_1')).json).toEqual(updated.json);
  });

  test('creates it once under concurrent requests', async () => {
    const put = () => api.korzen.put('/organizations/raced', acme);
    const answers = await Promise.all([put(), put(), put(), put()]);
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 200, 200, 201]);
  });

  test('adds owners, removes none, and mails no one', async () => {
    await api.korzen.put('/organizations/owned', { ...acme, owners: [' Owner@Acme.example '] });
    await api.korzen.put('/organizations/owned', { ...acme, owners: ['billing@acme.example'] });

    expect(await ownersOf('owned')).toEqual(['billing@acme.example', 'owner@acme.example']);
    expect((await api.korzen.put('/organizations/owned', { ...acme, owners: null })).status).toBe(
      200,
    );
    expect(await world.ctx.db.mail.count()).toBe(0);
  });

  test("leaves another product's organization of that id alone", async () => {
    await api.korzen.put('/organizations/twin', acme);
    const twin = await api.kennmarq.put('/organizations/twin', { name: 'Twin', plan: 'standard' });
    expect(twin.status).toBe(201);
    expect((await api.korzen.get('/organizations/twin')).json).toMatchObject(acme);
  });

  test('takes an id of 128 characters', async () => {
    expect((await api.korzen.put(`/organizations/${'a'.repeat(128)}`, acme)).status).toBe(201);
  });

  test.each(['a'.repeat(129), 'a%20b', 'a%00b', 'a%2Fb', '...'])(
    'refuses the id %s',
    async (id) => {
      expectProblem(
        await api.korzen.put(`/organizations/${id}`, acme),
        422,
        'invalid_request',
        'id',
      );
    },
  );

  test.each([
    [{ plan: 'gold' }, 'unknown_plan', 'plan'],
    [{ name: ' ' }, 'invalid_request', 'name'],
    [{ name: 'a\0b' }, 'invalid_request', 'name'],
    [{ owners: ['owner@acme.example', 'nobody'] }, 'invalid_request', 'owners'],
    [{ owner: 'owner@acme.example' }, 'invalid_request', 'owner'],
  ])('refuses %j, and creates nothing', async (change, code, field) => {
    const answer = await api.korzen.put('/organizations/refused', { ...acme, ...change });
    expectProblem(answer, 422, code, field);
    expectProblem(await api.korzen.get('/organizations/refused'), 404, 'not_found');
  });
});

test('the list finds a part of a name, and takes % as text', async () => {
  await api.korzen.put('/organizations/cotton', { ...acme, name: '100% Cotton' });
  expect(idsOf(await api.korzen.get('/organizations?q=%25'))).toEqual(['cotton']);
  expect(idsOf(await api.korzen.get('/organizations?q=100%25+COT'))).toEqual(['cotton']);
});

test('deleting an organization erases its data, and its id starts afresh', async () => {
  const { org, endpoint, eventId, deliveryId } = await addHistory();
  const client = api.kennmarq;
  expect((await client.delete(`/organizations/${org}`)).status).toBe(204);
  expectProblem(await client.post('/events', markEvent(org)), 422, 'unknown_organization');
  expectProblem(await client.delete(`/organizations/${org}`), 404, 'not_found');

  await client.put(`/organizations/${org}`, { name: 'Again', plan: 'standard' });
  for (const path of [
    `/endpoints/${endpoint.id}`,
    `/events/${eventId}`,
    `/deliveries/${deliveryId}`,
  ]) {
    expectProblem(await client.get(path), 404, 'not_found');
  }
  expect(idsOf(await client.get(`/events?organization=${org}`))).toEqual([]);
  expect(await ownersOf(org)).toEqual([]);
});

test('a member is removed by their address in any case, but the last owner stays', async () => {
  const owners = ['it+hooks@team.example', 'owner@team.example'];
  await api.korzen.put('/organizations/team', { ...acme, owners });
  const remove = (email: string) => api.korzen.delete(`/organizations/team/members/${email}`);

  expect((await remove('IT+Hooks@team.example')).status).toBe(204);
  expectProblem(await remove('it%2Bhooks%40team.example'), 404, 'not_found');
  expectProblem(await remove('owner%40team.example'), 409, 'last_owner');
  expect(await ownersOf('team')).toEqual(['owner@team.example']);
});

test('a portal link is on PUBLIC_URL, is new each time, and makes no user', async () => {
  await api.korzen.put('/organizations/portal', acme);
  const email = 'visitor@portal.example';
  const make = (role: string) =>
    api.korzen.post('/organizations/portal/portal-links', { email, role });
  const [first, second] = [await make('owner'), await make('member')];

  expect([first.status, second.status]).toEqual([201, 201]);
  expect(new URL(first.json.url).origin).toBe(world.ctx.config.publicUrl);
  expect(first.json.url).not.toBe(second.json.url);
  expect(await world.ctx.db.user.count({ where: { email } })).toBe(0);
  expectProblem(await make('operator'), 422, 'invalid_request', 'role');

  const wrong = { return_url: 'javascript:void(0)', locale: 'fr', theme: 'pink' };
  for (const [name, value] of Object.entries(wrong)) {
    const body = { email, role: 'owner', [name]: value };
    const answer = await api.korzen.post('/organizations/portal/portal-links', body);
    expectProblem(answer, 422, 'invalid_request', name);
  }
});
