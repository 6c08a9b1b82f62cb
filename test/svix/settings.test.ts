import { Webhook } from 'svix';
import { describe, expect, it } from 'vitest';
import { parseProductFile } from '@/lib/catalog/product-file-parser';
import { conflict, idsOf, invalidAt, notFound, refusalOf, sharedSvix } from './fixture';

const { world, api, clientOf, request, addApp, addEndpoint, send } = sharedSvix();

describe('applications', () => {
  it('are listed in both directions, also past one that was deleted', async () => {
    const svix = clientOf((await api.client('rival')).token);
    const ids: string[] = [];
    for (let count = 0; count < 5; count += 1) {
      world.clock.advance(0.013);
      ids.push((await addApp(svix)).id);
    }
    const first = await svix.application.list({ limit: 2 });
    const second = await svix.application.list({ limit: 2, iterator: first.iterator });
    const back = await svix.application.list({ limit: 2, iterator: second.prevIterator });
    expect([idsOf(first), first.done]).toEqual([ids.slice(0, 2), false]);
    expect(idsOf(second)).toEqual(ids.slice(2, 4));
    expect([idsOf(back), back.done]).toEqual([ids.slice(0, 2), true]);
    expect(idsOf(await svix.application.list({ order: 'descending' }))).toEqual(ids.toReversed());

    await svix.application.delete(ids[3]);
    const last = await svix.application.list({ iterator: second.iterator });
    expect([idsOf(last), last.done]).toEqual([[ids[4]], true]);
    expect(await refusalOf(svix.application.list({ limit: 1000 }))).toEqual(
      invalidAt('query', 'limit'),
    );
  });

  it('are organizations on the first plan, by id or uid in both APIs', async () => {
    const rival = await api.client('rival');
    const svix = clientOf(rival.token);
    const app = await svix.application.create({
      name: 'Bakery',
      uid: 'bakery',
      rateLimit: 5,
      metadata: { a: 'b' },
    });
    expect(app).toMatchObject({
      uid: 'bakery',
      rateLimit: 5,
      throttleRate: 5,
      metadata: { a: 'b' },
    });
    expect(app.id).toMatch(/^app_[A-Za-z0-9]{27}$/);
    expect(await svix.application.get('bakery')).toEqual(app);
    expect((await rival.get(`/organizations/${app.id}`)).json).toMatchObject({
      uid: 'bakery',
      plan: 'small',
    });

    const moved = await rival.put('/organizations/bakery', { name: 'Bakery', plan: 'large' });
    expect([moved.status, moved.json.id, moved.json.plan]).toEqual([200, app.id, 'large']);
    await rival.put('/organizations/butcher', { name: 'Butcher', plan: 'large' });
    expect(await svix.application.get('butcher')).toMatchObject({ id: 'butcher', uid: 'butcher' });
    expect(await refusalOf(svix.application.create({ name: 'B', uid: 'butcher' }))).toEqual(
      conflict,
    );
  });

  it('give up a uid at once when it changes, or they are deleted', async () => {
    const { application } = api.svix;
    const app = await application.create({ name: 'A', uid: 'old', metadata: { a: 'b' } });
    await send('old');
    expect(await refusalOf(application.create({ name: 'B', uid: 'old' }))).toEqual(conflict);
    expect((await application.getOrCreate({ name: 'B', uid: 'old' })).id).toBe(app.id);

    const renamed = await application.patch('old', { uid: 'new' });
    expect(renamed).toMatchObject({ id: app.id, name: 'A', uid: 'new', metadata: { a: 'b' } });
    expect(renamed.updatedAt > app.updatedAt).toBe(true);
    expect(await refusalOf(application.get('old'))).toEqual(notFound);
    expect(await refusalOf(send('old'))).toEqual(notFound);
    await application.create({ name: 'B', uid: 'old' });
    expect(await refusalOf(application.patch('new', { uid: 'old' }))).toEqual(conflict);

    await application.delete('new');
    expect(await refusalOf(application.delete('new'))).toEqual(notFound);
    expect((await application.create({ name: 'C', uid: 'new' })).id).not.toBe(app.id);
  });

  it('are made or reset by PUT, and cleared by null', async () => {
    const made = await request('PUT', '/app/put', {
      name: 'A',
      uid: 'put',
      throttleRate: 3,
      metadata: { a: 'b' },
    });
    expect(made.status).toBe(201);
    expect((await api.svix.application.patch('put', { rateLimit: null })).throttleRate).toBeNull();
    const reset = await request('PUT', '/app/put/', { name: 'B' });
    expect(reset).toMatchObject({ status: 200, json: { id: made.json.id, name: 'B', uid: null } });
    expect(reset.json.metadata).toEqual({});
  });

  it('are made once for an idempotency key, also by calls at the same time', async () => {
    const create = (name: string) =>
      api.svix.application.create({ name }, { idempotencyKey: 'once' });
    const [first, ...repeats] = await Promise.all(['A', 'A', 'A', 'A', 'A'].map(create));
    expect([...repeats, await create('B')]).toEqual(Array(5).fill(first));
  });

  it.each([
    [{ name: 'A', uid: 'a b' }, ['body', 'uid']],
    [{ name: 'A', uid: 'app_1' }, ['body', 'uid']],
    [{ name: '' }, ['body', 'name']],
    [{ name: 'A', metadata: { a: 1 } }, ['body', 'metadata']],
    ['{"name":', ['body']],
  ])('refuse %j', async (body, place) => {
    const { status, json } = await request('POST', '/app', body);
    expect({ status, ...json }).toEqual(invalidAt(...place));
  });
});

describe('event types', () => {
  const schemas = {
    1: { type: 'object', required: ['id'], examples: [{ id: 7 }] },
    2: { required: ['no'] },
  };

  it('keep all that was given, and check no message against their schemas', async () => {
    const { eventType } = api.svix;
    const given = {
      name: 'kept',
      description: '',
      schemas,
      groupName: 'Shop',
      featureFlag: 'beta',
      deprecated: true,
    };
    const made = await eventType.create(given);
    expect(made).toMatchObject({ ...given, archived: false, createdAt: world.clock.now() });
    expect(await eventType.get('kept')).toEqual(made);
    await send((await addApp()).id, { eventType: 'kept', payload: {} });

    expect(await eventType.patch('kept', { description: 'New' })).toMatchObject({
      ...given,
      description: 'New',
    });
    expect((await eventType.patch('kept', { featureFlag: null })).featureFlag).toBeNull();
    expect(await eventType.update('kept', { description: 'Bare' })).toMatchObject({
      schemas: null,
      groupName: null,
      deprecated: false,
    });
    expect((await request('PUT', '/event-type/test', { description: 'New' })).status).toBe(201);
  });

  it('keep the fields that our own API gave them', async () => {
    await api.own.put('/event-types/private', { description: 'A', fields: ['id'] });
    await api.svix.eventType.update('private', { description: 'B' });
    expect((await api.own.get('/event-types/private')).json).toMatchObject({
      description: 'B',
      fields: ['id'],
    });
  });

  it('are archived, brought back, expunged and listed by name', async () => {
    const { eventType } = clientOf((await api.client('rival')).token);
    const names = async (query = {}) => (await eventType.list(query)).data.map(({ name }) => name);
    for (const name of ['c', 'a', 'b'])
      await eventType.create({ name, description: name, schemas });
    expect(await refusalOf(eventType.create({ name: 'a', description: '' }))).toMatchObject({
      status: 409,
      code: 'event_type_exists',
    });
    expect(await names({ iterator: 'a' })).toEqual(['b', 'c']);
    expect(await names({ iterator: '-c', limit: 1 })).toEqual(['b']);
    expect((await eventType.list()).data[0].schemas).toBeNull();
    expect((await eventType.list({ withContent: true })).data[0].schemas).toEqual(schemas);

    await eventType.delete('a');
    expect((await eventType.patch('a', { description: 'Old' })).archived).toBe(true);
    expect([await names(), await names({ includeArchived: true })]).toEqual([
      ['b', 'c'],
      ['a', 'b', 'c'],
    ]);
    expect((await eventType.create({ name: 'a', description: '' })).archived).toBe(false);

    await eventType.delete('a', { expunge: true });
    for (const call of [
      () => eventType.get('a'),
      () => eventType.patch('a', {}),
      () => eventType.delete('a'),
    ]) {
      expect(await refusalOf(call())).toEqual(notFound);
    }
    expect(await refusalOf(eventType.create({ name: 'a b', description: '' }))).toEqual(
      invalidAt('body', 'name'),
    );
    expect(
      await refusalOf(
        eventType.create({ name: 'd', description: '', schemas: { 1: { type: 5 } } }),
      ),
    ).toEqual(invalidAt('body', 'schemas'));
  });
});

describe('endpoints', () => {
  const secret = `whsec_${Buffer.alloc(24, 'given').toString('base64')}`;

  it("take and give both clients' field names", async () => {
    const app = await addApp();
    await api.svix.eventType.update('named', { description: '' });
    const { id, url } = await addEndpoint(app.uid, {
      uid: 'main',
      filterTypes: ['named'],
      rateLimit: 2,
      channels: ['eu'],
    });
    const path = `/app/${app.id}/endpoint`;
    expect(id).toMatch(/^ep_[A-Za-z0-9]{27}$/);
    expect((await request('GET', `${path}/main`)).json).toEqual({
      ...{
        id,
        url,
        uid: 'main',
        description: '',
        disabled: false,
        channels: ['eu'],
        metadata: {},
        version: 1,
      },
      ...{ eventTypes: ['named'], filterTypes: ['named'], throttleRate: 2, rateLimit: 2 },
      ...{ createdAt: world.clock.now().toISOString(), updatedAt: world.clock.now().toISOString() },
    });

    world.clock.advance(1);
    const patched = await request('PATCH', `${path}/${id}`, {
      eventTypes: null,
      throttleRate: 9,
      disabled: true,
    });
    expect(patched.json).toMatchObject({
      filterTypes: null,
      rateLimit: 9,
      channels: ['eu'],
      disabled: true,
      updatedAt: world.clock.now().toISOString(),
    });
    expect(await api.svix.endpoint.update(app.id, 'main', { url })).toMatchObject({
      id,
      uid: null,
      channels: null,
      rateLimit: null,
      disabled: false,
    });

    const second = await request('PUT', `${path}/main`, { url, uid: 'main', disabled: true });
    expect(second).toMatchObject({ status: 201, json: { disabled: true } });
    expect(await refusalOf(api.svix.endpoint.create(app.id, { url, uid: 'main' }))).toEqual(
      conflict,
    );
    expect(idsOf(await api.svix.endpoint.list(app.id))).toEqual([second.json.id, id]);
    expect(idsOf(await api.svix.endpoint.list(app.id, { iterator: `-${id}` }))).toEqual([
      second.json.id,
    ]);

    expect(await refusalOf(api.svix.endpoint.get((await addApp()).id, id))).toEqual(notFound);
    await api.svix.endpoint.delete(app.id, 'main');
    expect(await refusalOf(api.svix.endpoint.get(app.id, 'main'))).toEqual(notFound);
  });

  it('refuse what Svix refuses', async () => {
    const app = await addApp();
    const { url } = await addEndpoint(app.id);
    await api.svix.eventType.create({ name: 'gone', description: '', archived: true });
    const faults = [
      [{ filterTypes: [] }, 'eventTypes'],
      [{ filterTypes: ['gone'] }, 'eventTypes'],
      [{ filterTypes: ['unknown'] }, 'eventTypes'],
      [{ channels: [] }, 'channels'],
      [{ secret: 'whsec_YWJj' }, 'secret'],
      [{ uid: 'ep_1' }, 'uid'],
      [{ url: 'not a URL' }, 'url'],
      [{ headers: { 'svix-id': 'mine' } }, 'headers'],
    ];
    for (const [fault, field] of faults) {
      expect(await refusalOf(api.svix.endpoint.create(app.id, { url, ...fault }))).toEqual(
        invalidAt('body', field),
      );
    }
  });

  it('show their secret to an admin key, each time in the audit log', async () => {
    const app = await addApp();
    const { id, receiver } = await addEndpoint(app.id, { secret: secret.slice('whsec_'.length) });
    const { endpoint } = api.svix;
    expect(await endpoint.getSecret(app.id, id)).toEqual({ key: secret });

    await endpoint.rotateSecret(app.id, id, { gracePeriodSeconds: 60 });
    const { key } = await endpoint.getSecret(app.id, id);
    const where = { action: 'secret_read', organization: { externalId: app.id } };
    expect(await world.ctx.db.auditEntry.count({ where })).toBe(2);

    for (const seconds of [0, 60]) {
      await send(app.id);
      await world.work(seconds);
    }
    const signers = receiver.requests.map(({ headers, body }) =>
      [secret, key].filter((each) => {
        const signature = new Webhook(each).sign(
          headers['svix-id'],
          new Date(headers['svix-timestamp'] * 1000),
          body,
        );
        return headers['svix-signature'].split(' ').includes(signature);
      }),
    );
    expect(signers).toEqual([[secret, key], [key]]);

    for (let count = 0; count < 4; count += 1) await endpoint.rotateSecret(app.id, id, {});
    expect(await refusalOf(endpoint.rotateSecret(app.id, id, {}))).toMatchObject({
      status: 400,
      code: 'limit_reached',
    });
  });

  it('only name a credential among their headers, and keep them at a new URL', async () => {
    const app = await addApp();
    const { id } = await addEndpoint(app.id);
    const { endpoint } = api.svix;
    await endpoint.updateHeaders(app.id, id, {
      headers: { Authorization: 'Bearer t', 'X-A': '1', 'X-B': '2', 'X-C': '3' },
    });
    await endpoint.patchHeaders(app.id, id, {
      headers: { 'x-a': '4', 'X-B': null },
      deleteHeaders: ['X-C'],
    });
    expect(await endpoint.getHeaders(app.id, id)).toEqual({
      headers: { 'x-a': '4' },
      sensitive: ['Authorization'],
    });
    const reader = clientOf((await api.client('acme', 'live', 'read')).token);
    expect(await reader.endpoint.getHeaders(app.id, id)).toEqual({
      headers: {},
      sensitive: ['Authorization', 'x-a'],
    });
    const where = { action: 'headers_read', organization: { externalId: app.id } };
    expect(await world.ctx.db.auditEntry.count({ where })).toBe(1);

    const moved = await world.addReceiver();
    await endpoint.patch(app.id, id, { url: moved.origin });
    await send(app.id);
    await world.work();
    expect(moved.requests[0].headers).toMatchObject({ authorization: 'Bearer t', 'x-a': '4' });
  });
});

describe('a product file', () => {
  function faultsOf(changes: object) {
    const file = { ...JSON.parse(world.ctx.products.get('acme')!.source.json), ...changes };
    const parsed = parseProductFile(JSON.stringify(file));
    return 'faults' in parsed ? parsed.faults.map(({ path }) => path.join('.')) : [];
  }

  it('gets the payload alone and any port from the one setting', () => {
    expect(world.ctx.products.get('acme')).toMatchObject({ body: 'data', ports: 'any' });
  });

  it.each([
    [{ svixApi: false }, ['eventTypes']],
    [{ modes: ['batch'] }, ['svixApi']],
    [{ headerPrefix: 'Svix' }, ['headerPrefix']],
    [{ headers: { 'svix-id': '{id}' } }, ['headers.svix-id']],
    [{ referenceFields: ['order_id'] }, []],
  ])('with %j has the faults %j', (changes, faults) => {
    expect(faultsOf(changes)).toEqual(faults);
  });
});

it("a Go client that refuses unknown fields gets only its own, and the vendor's data whole", async () => {
  const metadata = { throttleRate: 'mine' };
  const { id } = await api.svix.application.create({ name: 'Strict', metadata, rateLimit: 5 });
  async function readAs(agent: string) {
    const headers = { authorization: `Bearer ${api.own.token}`, 'user-agent': agent };
    return (await fetch(`${api.url}/api/v1/app/${id}`, { headers })).json();
  }
  const { throttleRate, ...older } = await readAs('svix-libs/1.99.1/go');
  expect([throttleRate, older.metadata]).toEqual([5, metadata]);
  expect(await readAs('svix-libs/1.44.0/go')).toEqual(older);
});
