import { describe, expect, test } from 'vitest';
import type { ApiClient } from '../support/api';
import { expectProblem, idsOf, sharedApi } from './fixture';

const { world, api, addCustomer, addHistory } = sharedApi();

const list = async (path: string) => idsOf(await api.kennmarq.get(path));

/** The ids on each page, two to a page. */
async function readPages(client: ApiClient, path: string, betweenPages = async () => {}) {
  const pages: string[][] = [];
  let cursor: string | null = '';
  while (cursor !== null) {
    const page = await client.get(`${path}limit=2&cursor=${encodeURIComponent(cursor)}`);
    pages.push(idsOf(page));
    cursor = page.json.next_cursor as string | null;
    await betweenPages();
  }
  return pages;
}

describe('paging', () => {
  test('gives each event once, newest first, while more come in', async () => {
    const { organization, org } = await addCustomer();
    const [a, b, c, d, e] = await world.publishMany(organization, 5);
    const publishMore = async () => void (await world.publish(organization));
    const pages = await readPages(api.kennmarq, `/events?organization=${org}&`, publishMore);
    expect(pages).toEqual([[e, d], [c, b], [a]]);
  });

  test('ends on a full page of deliveries, without an empty one', async () => {
    const { organization, org } = await addCustomer();
    await world.publishMany(organization, 4);
    const [a, b, c, d] = await list(`/deliveries?organization=${org}`);
    const pages = await readPages(api.kennmarq, `/deliveries?organization=${org}&`);
    expect(pages).toEqual([
      [a, b],
      [c, d],
    ]);
  });

  test('walks endpoints, and organizations that were made at one instant', async () => {
    const { organization, endpoint, org } = await addCustomer();
    const second = await world.addEndpoint(organization);
    const third = await world.addEndpoint(organization);
    const pages = await readPages(api.kennmarq, `/organizations/${org}/endpoints?`);
    expect(pages).toEqual([[third.id, second.id], [endpoint.id]]);

    const ids = ['paged-a', 'paged-B', 'paged.c', 'paged_d', 'pagedE'];
    for (const id of ids) await api.korzen.put(`/organizations/${id}`, { name: id, plan: 'pro' });
    const found = await readPages(api.korzen, '/organizations?q=paged&');
    expect(found.flat().sort()).toEqual(ids.sort());
  });

  test('gives 50 unless asked, and up to 200', async () => {
    const organization = await world.addOrganization('kennmarq');
    await world.publishMany(organization, 201);
    const path = `/events?organization=${organization.externalId}`;
    expect(await list(path)).toHaveLength(50);
    expect(await list(`${path}&limit=200`)).toHaveLength(200);
  });

  test.each([
    ['limit=201', 'limit'],
    ['limit=0', 'limit'],
    ['limit=ten', 'limit'],
    ['limit=1&limit=2', 'limit'],
    ['cursor=nonsense', 'cursor'],
    ['organisation=acme', 'organisation'],
  ])('refuses %s in every list', async (query, field) => {
    const { org } = await addCustomer();
    for (const path of [
      'events',
      'deliveries',
      'organizations',
      `organizations/${org}/endpoints`,
    ]) {
      expectProblem(await api.kennmarq.get(`/${path}?${query}`), 422, 'invalid_request', field);
    }
  });
});

describe('events', () => {
  test('are found by reference, type and time', async () => {
    const { organization, org } = await addCustomer();
    const early = await world.publish(organization, { data: { mark_id: 'mark/ñ 1' } });
    world.clock.set('2027-03-01T13:00:00Z');
    const late = await world.publish(organization, { type: 'mark.failed' });
    const path = `/events?organization=${org}`;

    expect(await list(`/events?reference=${encodeURIComponent(' mark/ñ 1 ')}`)).toEqual([early]);
    expect(await list(`${path}&type=mark.failed`)).toEqual([late]);
    expect(await list(`${path}&to=2027-03-01T13:00:00Z`)).toEqual([early]);
    expect(await list(`${path}&from=2027-03-01T14:00:00%2B01:00`)).toEqual([late]);
    expect(await list(`${path}&from=2027-03-01T14:00:00+01:00`)).toEqual([late]);
    expect(await list(`${path}&reference=&type=`)).toEqual([late, early]);
  });

  test('take NUL in a filter or an id as a refusal or no match', async () => {
    expect(await list('/events?reference=a%00b')).toEqual([]);
    expectProblem(await api.kennmarq.get('/events?type=a%00b'), 422, 'invalid_request', 'type');
    expectProblem(await api.kennmarq.get('/events/a%00b'), 404, 'not_found');
  });

  test('have an outcome for each endpoint of the time', async () => {
    const { organization, endpoint } = await addCustomer();
    const picky = await world.addEndpoint(organization, { event_types: ['mark.failed'] });
    const testing = await world.addEndpoint(organization, { environment: 'test' });
    const paused = await world.addEndpoint(organization);
    await api.kennmarq.post(`/endpoints/${paused.id}/pause`);
    const id = await world.publish(organization);
    await world.addEndpoint(organization);
    await world.work();

    const [deliveryId] = await list(`/deliveries?endpoint=${endpoint.id}`);
    expect((await api.kennmarq.get(`/events/${id}`)).json.outcomes).toMatchObject([
      { endpoint_id: endpoint.id, outcome: 'delivered', delivery_id: deliveryId },
      { endpoint_id: picky.id, outcome: 'not_subscribed', delivery_id: null },
      { endpoint_id: testing.id, outcome: 'other_environment', delivery_id: null },
      { endpoint_id: paused.id, outcome: 'paused', since: world.clock.now().toISOString() },
    ]);
  });
});

describe('deliveries', () => {
  test('are found by status, and show each attempt and the next', async () => {
    const { org, eventId, deliveryId } = await addHistory(503);
    expect(await list(`/deliveries?organization=${org}&status=pending`)).toEqual([deliveryId]);
    expect(await list(`/deliveries?organization=${org}&status=delivered`)).toEqual([]);
    expectProblem(
      await api.kennmarq.get('/deliveries?status=ok'),
      422,
      'invalid_request',
      'status',
    );

    const now = world.clock.now();
    expect((await api.kennmarq.get(`/deliveries/${deliveryId}`)).json).toMatchObject({
      event_id: eventId,
      attempts: [{ number: 1, at: now.toISOString(), ok: false, status: 503 }],
      next_attempt_at: new Date(now.getTime() + 60_000).toISOString(),
    });
  });

  test('of a batch lead to its events, and back', async () => {
    const organization = await world.addOrganization('korzen');
    const { receiver } = await world.addEndpoint(organization, { mode: 'batch' });
    const ids = await world.publishMany(organization, 3);
    await world.work(2);

    const batchId = (await api.korzen.get(`/events/${ids[0]}`)).json.outcomes[0].delivery_id;
    expect((await api.korzen.get(`/deliveries/${batchId}`)).json).toMatchObject({
      kind: 'batch',
      batch_size: 3,
      event_ids: ids,
      body: receiver.requests[0]!.body.toString(),
    });
    expect(idsOf(await api.korzen.get(`/events?delivery=${batchId}`))).toEqual(ids.toReversed());
  });
});
