import { describe, expect, onTestFinished, test } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { deleteEndpoint } from '@/lib/endpoints/delete-endpoint';
import { getEndpoint } from '@/lib/endpoints/read-endpoints';
import { updateEndpoint } from '@/lib/endpoints/update-endpoint';
import { sharedWorld } from '../support/world';

const world = sharedWorld();

async function connect(productId, settings = {}) {
  const organization = await world.addOrganization(productId);
  const endpoint = await world.addEndpoint(organization, settings);
  onTestFinished(async () => void (await deleteEndpoint(world.ctx, systemActor, endpoint.id)));
  return { organization, ...endpoint };
}

describe('a rate limit', () => {
  test('spaces requests evenly, and slows no other endpoint', async () => {
    const { organization, receiver } = await connect('kennmarq', { rate_limit_per_minute: 6 });
    const other = await world.addEndpoint(organization);
    await world.publishMany(organization, 4);

    const counts = [];
    for (const seconds of [0, 9, 1, 10, 600, 10]) {
      await world.work(seconds);
      counts.push(receiver.requests.length);
      expect(other.receiver.requests).toHaveLength(4);
    }
    expect(counts).toEqual([1, 1, 2, 3, 4, 4]);
  });

  test('counts retries too', async () => {
    const { organization, receiver } = await connect('kennmarq', { rate_limit_per_minute: 6 });
    receiver.respond = () => 500;
    await world.publishMany(organization, 2);
    await world.work();
    await world.work(10);
    await world.work(120);
    expect(receiver.requests).toHaveLength(3);
  });

  test('makes batches grow instead of pile up', async () => {
    const { organization, bodies } = await connect('korzen', { rate_limit_per_minute: 6 });
    for (let second = 0; second < 21; second += 1) {
      await world.publishMany(organization, 3);
      await world.work(1);
    }
    expect(bodies().map(({ decisions }) => decisions.length)).toEqual([3, 30, 30]);
  });

  test('drops nothing when batches are full', async () => {
    const { organization, bodies } = await connect('korzen', { rate_limit_per_minute: 1 });
    await world.publishMany(organization, 350);
    for (const expected of [1, 2, 3, 4]) {
      await world.work(60);
      expect(bodies()).toHaveLength(expected);
    }
    expect(bodies().map(({ decisions }) => decisions.length)).toEqual([100, 100, 100, 50]);
    expect(bodies().map(({ dropped }) => dropped)).toEqual([0, 0, 0, 0]);
  });

  test('can be lifted', async () => {
    const { id, organization, receiver } = await connect('kennmarq', { rate_limit_per_minute: 1 });
    await world.publishMany(organization, 20);
    await world.work();
    await updateEndpoint(world.ctx, systemActor, id, { rate_limit_per_minute: null });
    await world.work(60);
    expect(receiver.requests).toHaveLength(20);
  });
});

describe('Retry-After', () => {
  const inTenMinutes = {
    Date: 'Mon, 01 Mar 2027 09:00:00 GMT',
    'Retry-After': 'Mon, 01 Mar 2027 09:10:00 GMT',
  };

  async function failOnce(status, headers) {
    const endpoint = await connect('kennmarq');
    endpoint.receiver.respond = (_request, response) =>
      void response.writeHead(status, headers).end();
    await world.publish(endpoint.organization);
    await world.work();
    return endpoint;
  }

  async function expectAttemptAfter(receiver, seconds) {
    const before = receiver.requests.length;
    await world.work(seconds - 1);
    expect(receiver.requests).toHaveLength(before);
    await world.work(1);
    expect(receiver.requests).toHaveLength(before + 1);
  }

  test.each([
    [429, { 'Retry-After': '90' }, 90],
    [503, { 'Retry-After': '90' }, 90],
    [503, inTenMinutes, 600],
    [429, { 'Retry-After': '86400' }, 3600],
    [429, { 'Retry-After': '9'.repeat(400) }, 3600],
    [429, { 'Retry-After': '5' }, 60],
    [429, { 'Retry-After': '-90' }, 60],
    [503, { 'Retry-After': 'later' }, 60],
    [500, { 'Retry-After': '90' }, 60],
  ])(
    'case %#: after a %i the wait of 60 s is as long as allowed',
    async (status, headers, wait) => {
      const { id, receiver } = await failOnce(status, headers);
      await expectAttemptAfter(receiver, wait);
      expect(await getEndpoint(world.ctx, systemActor, id)).toMatchObject({ status: 'failing' });
    },
  );

  test('does not cut a wait of the schedule down to an hour', async () => {
    const { receiver } = await failOnce(503, { 'Retry-After': '86400' });
    for (const wait of [3600, 3600, 3600, 7200]) await expectAttemptAfter(receiver, wait);
  });
});
