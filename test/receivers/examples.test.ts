import { expect, test } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { loadProducts } from '@/lib/catalog/load-products';
import { sendTest } from '@/lib/endpoints/send-test';
import { readWebhook } from '@/sdk/src/verify';
import { sharedWorld } from '../support/world';

const world = sharedWorld();

const cases = [...loadProducts('products').values()].flatMap((product) =>
  product.modes.flatMap((mode) =>
    [...product.eventTypes.keys()].map((type) => ({ product, mode, type })),
  ),
);

test.each(cases)('the example of $type is a test in $mode mode', async (sample) => {
  const { product, mode, type } = sample;
  const organization = await world.addOrganization(product.id);
  const { id, receiver, secret } = await world.addEndpoint(organization, { mode });
  const owner = await world.person(organization.ownerEmail);
  expect(await sendTest(world.ctx, owner, id, { event_type: type })).toMatchObject({ ok: true });

  const [{ body, headers }] = receiver.requests;
  expect(headers[`${product.id}-test`]).toBe('true');
  const signature = headers[`${product.id}-signature`];
  const data = JSON.parse(product.eventTypes.get(type).exampleJson);
  const expected = {
    event: { body: { type, data, livemode: false } },
    batch: { items: [data] },
    summary: { counts: { [type]: 1 } },
  };
  expect(readWebhook({ body, signature, secret, now: world.clock.now() })).toMatchObject({
    kind: mode,
    ...expected[mode],
  });
});

test('a type that the product lacks is refused, and nothing is sent', async () => {
  const { id, receiver } = await world.addEndpoint(await world.addOrganization('kennmarq'));
  await expect(sendTest(world.ctx, systemActor, id, { event_type: 'bot' })).rejects.toMatchObject({
    code: 'unknown_type',
  });
  expect(receiver.requests).toEqual([]);
});
