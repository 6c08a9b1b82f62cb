import { beforeAll, describe, expect, test } from 'vitest';
import { systemActor, type Actor } from '@/lib/access/actor';
import { sendTest } from '@/lib/endpoints/send-test';
import { pruneHistory } from '@/lib/retention/prune-history';
import { search } from '@/lib/history/search/search';
import { shortId } from '@/lib/history/short-id';
import { freshWorld, sharedWorld } from '../support/world';
import { customer } from './stories';

const world = sharedWorld();
const support: Actor = {
  kind: 'user',
  userId: 'support',
  email: 'support@vendor.example',
  staffRole: 'support',
  memberships: new Map(),
};

const decision = (reference: string, type = 'bot') => ({
  type,
  data: { request_id: reference, class: type },
});

let shop;
let endpoint;
let inBatch: string;
let neverSent: string;
let batchId: string;
let stranger: Actor;

beforeAll(async () => {
  shop = await world.addOrganization('korzen', { name: 'Bäckerei 100% Müller' });
  endpoint = await world.addEndpoint(shop, { event_types: ['bot'] });
  await world.publishMany(shop, 3);
  inBatch = await world.publish(shop, { ...decision('req_41'), idempotency_key: 'order-7' });
  neverSent = await world.publish(shop, decision('req_42', 'bot_high'));
  await expect(world.publish(shop, decision('req_43', 'human'))).rejects.toThrow();
  await world.work(2);
  batchId = endpoint.bodies()[0].id;
  stranger = await world.person((await world.addOrganization('korzen')).ownerEmail);
});

const find = async (q: string, actor = support) => (await search(world.ctx, actor, { q })).hits;

describe('search finds', () => {
  test.for([
    'req_41',
    '  req_41\u00a0\n',
    '"req_41"',
    '“req_41”.',
    '`req_41`',
    '\u200breq_41',
    'request_id: req_41',
    '"request_id":"req_41",',
    'order-7',
    'Ticket #4411: req_41',
    'Re: [4411] we never got "req_41", can you check?',
  ])('an event inside a batch by %j', async (q) => {
    expect((await find(q))?.events.items).toMatchObject([
      { id: inBatch, outcomes: [{ outcome: 'delivered', deliveryId: batchId }] },
    ]);
  });

  test('an event that was never sent, by reference, id or link', async () => {
    for (const q of ['req_42', ` '${neverSent}' `, `https://hooks.example/events/${neverSent}`]) {
      expect((await find(q))?.events.items).toMatchObject([
        { id: neverSent, outcomes: [{ outcome: 'not_subscribed' }] },
      ]);
    }
  });

  test('a delivery and an endpoint by id, in either case', async () => {
    expect((await find(`(${batchId.toUpperCase()})`))?.deliveries).toMatchObject([{ id: batchId }]);
    expect((await find(endpoint.id))?.endpoints.items).toMatchObject([{ id: endpoint.id }]);
  });

  test('a delivery and an endpoint by the short id that the dashboard prints', async () => {
    const end = batchId.slice(-6);
    for (const q of [shortId(batchId), `...${end}`, end.toUpperCase(), `Batch of 4 …${end}.`]) {
      expect((await find(q))?.deliveries, q).toMatchObject([{ id: batchId }]);
    }
    expect((await find(shortId(endpoint.id)))?.endpoints.items).toMatchObject([
      { id: endpoint.id },
    ]);
    expect(await find(shortId(batchId), stranger)).toBeNull();
    expect(await find(shortId(endpoint.id), stranger)).toBeNull();
  });

  test('the list that a link leads to, and not the row that its cursor names', async () => {
    const paths = [
      `/events?type=bot&cursor=${inBatch}`,
      `/deliveries?cursor=${batchId}`,
      '/search?q=a+1',
    ];
    for (const link of paths) {
      const q = `See <https://hooks.example${link}>.`;
      expect(await search(world.ctx, support, { q })).toEqual({ hits: null, link });
    }
    const { link } = await search(world.ctx, support, { q: 'https://customer.example/events' });
    expect(link).toBeUndefined();
  });

  test('a test by the event id that its receiver saw', async () => {
    const { endpoint } = await customer(world, 'kennmarq');
    const { deliveryId } = await sendTest(world.ctx, systemActor, endpoint.id, {});
    expect((await find(endpoint.bodies()[0].id))?.deliveries).toMatchObject([{ id: deliveryId }]);
  });

  test("an organization by id, part of its name or an owner's address", async () => {
    const address = `Owner <${shop.ownerEmail.toUpperCase()}>`;
    for (const q of [shop.externalId, 'backerei', '"MÜLLER"', '100%', address]) {
      expect((await find(q))?.organizations.items, q).toMatchObject([
        { externalId: shop.externalId, endpoints: [{ id: endpoint.id, status: 'active' }] },
      ]);
    }
  });

  test('the newest of the events that share a reference, and then the older', async () => {
    const ids = await world.publishMany(shop, 21, decision('req_shared'));
    const hits = await find('req_shared');
    expect(hits?.events.items.map(({ id }) => id)).toEqual(ids.slice(1).reverse());
    const next = await search(world.ctx, support, {
      q: 'req_shared',
      cursor: hits?.events.nextCursor,
    });
    expect(next.hits?.events).toMatchObject({ items: [{ id: ids[0] }], nextCursor: null });
  });

  test('a refused publish, for staff only', async () => {
    const note = { code: 'unknown_type', type: 'human', refs: ['req_43'] };
    expect((await find('req_43'))?.refusedPublishes?.items).toMatchObject([note]);
    expect((await find('Müller'))?.refusedPublishes?.items).toMatchObject([note]);

    const owner = await world.person(shop.ownerEmail);
    expect(await find('req_43', owner)).toBeNull();
    expect((await find('Müller', owner))?.refusedPublishes).toBeNull();
  });
});

describe('search finds nothing', () => {
  test('of another organization, and answers as for what does not exist', async () => {
    const nothing = await search(world.ctx, stranger, { q: 'unheard of' });
    const terms = ['req_41', 'order-7', inBatch, batchId, endpoint.id, 'Müller', shop.ownerEmail];
    for (const q of terms) expect(await search(world.ctx, stranger, { q }), q).toEqual(nothing);
  });

  test('by an address, for the holder of a portal link', async () => {
    const portal: Actor = { kind: 'portal', email: '', organizationId: shop.id, role: 'owner' };
    expect(await find(shop.ownerEmail, portal)).toBeNull();
    expect((await find('req_41', portal))?.events.items).toHaveLength(1);
  });

  test.for(['req_\u000041', '\0', '\ud800', '\u0301', "' OR 1=1 --", '_', 'req_4', '""', ''])(
    'for %j',
    async (q) => expect(await find(q)).toBeNull(),
  );

  test("and gives the person's own products as reasons", async () => {
    const { miss } = await search(world.ctx, stranger, { q: inBatch.slice(0, -2) });
    expect(miss).toEqual({
      malformedEventId: true,
      expiredIdFrom: null,
      shortIdReach: null,
      searchedAll: false,
      products: [
        {
          id: 'korzen',
          retentionDays: 30,
          types: ['bot', 'bot_high'],
          typeCount: 2,
          takesAnyType: false,
          referenceFields: ['request_id'],
        },
      ],
    });
  });

  test('past the retention time, and tells the age of the id', async () => {
    const own = await freshWorld();
    const publishedAt = own.clock.now();
    const q = await own.publish(await own.addOrganization('korzen'));
    own.clock.advance(31 * 86_400);
    await pruneHistory(own.ctx);

    const { miss } = await search(own.ctx, support, { q });
    expect(miss).toMatchObject({ expiredIdFrom: publishedAt, searchedAll: true });
  });
});
