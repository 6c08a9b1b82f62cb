import { text } from 'node:stream/consumers';
import { beforeAll, describe, expect, test } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { listDeliveries } from '@/lib/history/deliveries/list-deliveries';
import { exportEvents } from '@/lib/history/events/export-events';
import { listEvents } from '@/lib/history/events/list-events';
import { listFilterChoices } from '@/lib/history/list-filter-choices';
import { sharedWorld, START } from '../support/world';
import { customer } from './stories';
import { withdrawEvents } from '@/lib/operations';

const world = sharedWorld();
const minute = (count: number) => new Date(START.getTime() + count * 60_000).toISOString();

let shop;
let broken;
let bank;
/** The shop's, one a minute from START and oldest first. Every third is a `mark.failed`. */
const events: string[] = [];
let bankEvent: string;

beforeAll(async () => {
  shop = await customer(world, 'kennmarq');
  broken = await world.addEndpoint(shop.organization, { event_types: ['mark.failed'] });
  broken.receiver.respond = () => 500;
  for (let index = 0; index < 9; index++) {
    const type = index % 3 === 0 ? 'mark.failed' : 'mark.completed';
    events.push(await world.publish(shop.organization, { type }));
    await world.work();
    world.clock.advance(60);
  }
  bank = await customer(world, 'korzen');
  bankEvent = await world.publish(bank.organization);
  await world.work(2);
  // These hide the rest from the look at the newest rows, so the search by index is used too.
  await world.publishMany((await customer(world, 'kennmarq')).organization, 2100);
});

async function allPages(list, actor, query) {
  const items = [];
  let cursor;
  do {
    const page = await list(world.ctx, actor, { limit: 2, ...query, cursor });
    items.push(...page.items);
    cursor = page.nextCursor ?? undefined;
  } while (cursor !== undefined);
  return items;
}

const newestFirst = (...indexes: number[]) => indexes.map((index) => events[index]).reverse();

describe('events', () => {
  test.for([
    [{}, [0, 1, 2, 3, 4, 5, 6, 7, 8]],
    [{ type: 'mark.failed' }, [0, 3, 6]],
    [{ from: minute(2), to: minute(5) }, [2, 3, 4]],
    [{ type: ' mark.completed ', from: '2027-03-01T13:06:00+01:00', to: '' }, [7, 8]],
    [{ product: 'korzen' }, []],
    [{ type: 'unheard.of' }, []],
  ] as const)('filtered by %j come once each, newest first', async ([filter, expected]) => {
    const query = { organization: shop.organization.externalId, ...filter };
    const found = await allPages(listEvents, systemActor, query);
    expect(found.map(({ id }) => id)).toEqual(newestFirst(...expected));
  });

  test('are filtered by outcome and endpoint', async () => {
    const idsOf = async (filter) => {
      const query = { organization: shop.organization.externalId, ...filter };
      return (await allPages(listEvents, systemActor, query)).map(({ id }) => id);
    };
    expect(await idsOf({ outcome: 'pending' })).toEqual(newestFirst(0, 3, 6));
    expect(await idsOf({ outcome: 'pending', to: minute(4) })).toEqual(newestFirst(0, 3));
    expect(await idsOf({ outcome: 'pending', type: 'mark.completed' })).toEqual([]);
    expect(await idsOf({ outcome: 'pending', endpoint: shop.endpoint.id })).toEqual([]);
    expect(await idsOf({ outcome: 'delivered', endpoint: broken.id })).toEqual([]);
    expect(await idsOf({ outcome: 'not_subscribed' })).toEqual(newestFirst(1, 2, 4, 5, 7, 8));
    expect(await idsOf({ endpoint: broken.id })).toEqual(newestFirst(0, 3, 6));
    expect(await idsOf({ endpoint: bank.endpoint.id })).toEqual([]);
  });

  test('a long search says where it stopped, and its cursor and the CSV go on', async () => {
    const query = { outcome: 'not_subscribed', limit: 50 };
    const first = await listEvents(world.ctx, systemActor, query);
    expect(first).toMatchObject({ items: [], searchedBackTo: world.clock.now() });

    const rest = await listEvents(world.ctx, systemActor, { ...query, cursor: first.nextCursor });
    expect(rest.items.map(({ id }) => id)).toEqual(newestFirst(1, 2, 4, 5, 7, 8));
    expect([rest.nextCursor, rest.searchedBackTo]).toEqual([null, undefined]);

    const [, ...rows] = (await text(exportEvents(world.ctx, systemActor, query)))
      .trim()
      .split('\n');
    expect(rows).toEqual(Array(6).fill(expect.stringContaining('"not_subscribed"')));
  });

  test('are found as withdrawn at once, and no longer as what they were', async () => {
    const { organization } = await customer(world, 'kennmarq');
    const [kept, withdrawn] = await world.publishMany(organization, 2);
    const ctx = { ...world.ctx, config: { ...world.ctx.config, readAheadMs: 0 } };
    await withdrawEvents(ctx, systemActor, { ids: [withdrawn] });

    const query = { organization: organization.externalId };
    const withOutcome = (outcome) => allPages(listEvents, systemActor, { ...query, outcome });
    expect(await withOutcome('withdrawn')).toMatchObject([{ id: withdrawn }]);
    expect(await withOutcome('pending')).toMatchObject([{ id: kept }]);
  });

  test('a page is not shifted by what is published meanwhile', async () => {
    const organization = await world.addOrganization('korzen');
    const ids = await world.publishMany(organization, 4);
    const query = { organization: organization.externalId, limit: 2 };
    const { nextCursor: cursor } = await listEvents(world.ctx, systemActor, query);
    await world.publish(organization);

    const second = await listEvents(world.ctx, systemActor, { ...query, cursor });
    expect(second).toMatchObject({ items: [{ id: ids[1] }, { id: ids[0] }], nextCursor: null });
  });
});

describe('deliveries', () => {
  const eventsOf = async (filter) => {
    const query = { organization: shop.organization.externalId, ...filter };
    return (await allPages(listDeliveries, systemActor, query)).map(({ eventId }) => eventId);
  };

  test('are filtered by endpoint, status, type and time', async () => {
    expect(await eventsOf({})).toHaveLength(12);
    expect(await eventsOf({ endpoint: broken.id })).toEqual(newestFirst(0, 3, 6));
    expect(await eventsOf({ status: 'pending' })).toEqual(newestFirst(0, 3, 6));
    expect(await eventsOf({ status: 'delivered', endpoint: broken.id })).toEqual([]);
    expect(await eventsOf({ type: 'mark.failed', from: minute(6) })).toEqual(newestFirst(6, 6));
    expect(await eventsOf({ status: 'delivered', to: minute(2) })).toEqual(newestFirst(0, 1));
  });

  test('show no more of a URL than its origin', async () => {
    const page = await listDeliveries(world.ctx, systemActor, { endpoint: broken.id });
    expect(page.items[0].endpoint.origin).toBe(broken.receiver.origin);
    expect(JSON.stringify(page)).not.toContain('/hooks');
  });
});

test('a member gets their own organization, whatever the filters ask for', async () => {
  const owner = await world.person(bank.organization.ownerEmail);
  const [{ id: foreignDelivery }] = await allPages(listDeliveries, systemActor, {
    endpoint: broken.id,
  });
  const organization = shop.organization.externalId;

  expect(await allPages(listEvents, owner, {})).toMatchObject([{ id: bankEvent }]);
  expect(await allPages(listDeliveries, owner, {})).toMatchObject([{ kind: 'batch' }]);
  expect(await allPages(listEvents, owner, { organization })).toEqual([]);
  expect(await allPages(listEvents, owner, { delivery: foreignDelivery })).toEqual([]);
  expect(await allPages(listDeliveries, owner, { endpoint: broken.id })).toEqual([]);
  expect(await allPages(listEvents, owner, { endpoint: broken.id })).toEqual([]);
  expect(await allPages(listEvents, owner, { outcome: 'pending' })).toEqual([]);
  expect(
    await listFilterChoices(world.ctx, owner, { organization, endpoint: broken.id }),
  ).toMatchObject({
    products: [{ id: 'korzen' }],
    organizations: { items: [{ externalId: bank.organization.externalId }], total: 1 },
    endpoints: [{ id: bank.endpoint.id }],
  });
});

test.for([
  { cursor: 'cut-sho' },
  { from: 'yesterday' },
  { type: 'a\0b' },
  { organization: 'a\0b' },
  { limit: '201' },
])('%j is refused by name', async (query) => {
  for (const list of [listEvents, listDeliveries]) {
    await expect(list(world.ctx, systemActor, query)).rejects.toMatchObject({
      code: 'invalid_request',
      details: { field: Object.keys(query)[0] },
    });
  }
});

test.for([{ to: '1970-01-01T00:00:00Z' }, { from: '9999-12-31T23:59:59Z' }])(
  '%j matches nothing',
  async (query) => {
    expect(await allPages(listEvents, systemActor, query)).toEqual([]);
    expect(await allPages(listDeliveries, systemActor, query)).toEqual([]);
  },
);
