import type { ServerResponse } from 'node:http';
import { describe, expect, it } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { createEndpoint } from '@/lib/endpoints/create-endpoint';
import { readQueueHealth } from '@/lib/overview/read-queue-health';
import { recoverEndpoint } from '@/lib/operations/recover/recover-endpoint';
import { HOUR, tally } from '../pipeline/fixture';
import type { Responder } from '../support/receiver';
import { START } from '../support/world';
import { engineWorld, eventually, holdRequests, idsSeenBy } from './fixture';

const world = engineWorld({
  products: { kennmarq: { retryDelaysSeconds: [60], pauseAfterSeconds: 60 } },
});

const hangUp: Responder = (_request, response) => void response.destroy();

async function mailKinds() {
  const mails = await world.ctx.db.mail.findMany();
  return tally(mails.map(({ content }) => (content as { kind: string }).kind));
}

describe('when our own network is down', () => {
  const failedAttempts = () => world.ctx.db.storedAttempt.count();

  /** They have all just answered, and from now on none does. */
  async function cutOff(count: number) {
    const customers = await world.setUpMany(count);
    const publishToAll = () =>
      Promise.all(customers.map(({ organization }) => world.publish(organization)));
    await publishToAll();
    await world.work();
    for (const { receiver } of customers) receiver.respond = hangUp;
    await publishToAll();
    return customers;
  }

  it('no attempt is used up and only the operator is told, until one answers', async () => {
    const customers = await cutOff(22);
    await world.runWorker();
    const downSince = async () => (await readQueueHealth(world.ctx)).networkDownSince;
    await eventually(async () => expect(await downSince()).toEqual(START));
    await eventually(async () => expect(await mailKinds()).toEqual({ network_down: 1 }));

    const requestCounts = () => customers.map(({ receiver }) => receiver.requests.length);
    const before = requestCounts();
    world.clock.advance(HOUR);
    await eventually(() => {
      // An attempt that was under way when the clock moved waits from the new time.
      world.clock.advance(1);
      expect(requestCounts().every((n, at) => n > before[at])).toBe(true);
    });
    await eventually(async () => expect(await failedAttempts()).toBe(0));
    for (const { endpoint } of customers) expect(await world.statusOf(endpoint)).toBe('active');

    for (const { answerWith } of customers) answerWith(200);
    await eventually(async () => {
      world.clock.advance(5);
      expect(await world.pendingCount()).toBe(0);
    });
    await eventually(async () => expect(await downSince()).toBeNull());
    const deliveries = await world.ctx.db.endedDelivery.findMany();
    expect(tally(deliveries.map((one) => `${one.status} at ${one.attemptCount}`))).toEqual({
      'delivered at 1': 44,
    });
    expect(await mailKinds()).toEqual({ network_down: 1 });
  });

  it('an attempt that began in the outage does not count, though it ends after it', async () => {
    const customers = await cutOff(20);
    const { scheduler, rest, advance } = await world.runScheduler();
    await rest();
    expect(scheduler.networkDownSince).not.toBeNull();

    const open: ServerResponse[] = [];
    for (const { receiver } of customers) {
      receiver.respond = (_request, response) => void open.push(response);
    }
    await advance(5);
    await eventually(() => expect(open).toHaveLength(20));
    for (const { receiver } of customers) receiver.respond = hangUp;
    open[0].writeHead(200).end();
    await eventually(() => expect(scheduler.networkDownSince).toBeNull());
    for (const response of open.slice(1)) response.destroy();

    await rest();
    expect(await failedAttempts()).toBe(0);
  });

  it('is not what 19 silent origins show', async () => {
    await cutOff(19);
    const { scheduler, rest } = await world.runScheduler();
    await rest();
    expect(scheduler.networkDownSince).toBeNull();
    expect(await failedAttempts()).toBe(19);
  });
});

it('makes one POST for each attempt when many endpoints fail their last together', async () => {
  const receiver = await world.addReceiver(() => 500);
  const count = 4 * world.ctx.pools.general.options.max + 40;
  for (let number = 0; number < count; number += 1) {
    const organization = await world.addOrganization('kennmarq');
    await createEndpoint(world.ctx, systemActor, organization, { url: `${receiver.origin}/hooks` });
    await world.publish(organization);
  }
  const { rest, advance, faults } = await world.runScheduler();
  await rest();
  await advance(60);
  await rest();

  expect(Object.values(tally(idsSeenBy(receiver) as string[]))).toEqual(Array(count).fill(2));
  expect(await world.ctx.db.storedAttempt.count()).toBe(2 * count);
  expect(await mailKinds()).toEqual({ endpoint_paused: count });
  expect(faults).toEqual([]);
});

describe("when one delivery's last failure and another's success come together", () => {
  /** Both results are in before either can be recorded. Returns the endpoint's status after. */
  async function endInOrder(statuses: number[]) {
    const { organization, endpoint, receiver, answerWith } = await world.setUp('kennmarq');
    answerWith(500);
    await world.publishMany(organization, 2);
    await world.work();

    const answers = holdRequests(receiver);
    world.clock.advance(60);
    let ended = 0;
    const { sender } = world.ctx;
    const target = (settings) => {
      const real = sender.target(settings);
      return { post: (start, hint) => real.post(start, hint).finally(() => (ended += 1)) };
    };
    const { rest } = await world.runScheduler({ ...world.ctx, sender: { ...sender, target } });
    await eventually(() => expect(answers).toHaveLength(2));

    const release = await world.keepOpen('SELECT FROM lanes FOR UPDATE');
    for (const [index, status] of statuses.entries()) {
      answers[index](status);
      await eventually(() => expect(ended).toBe(index + 1));
    }
    await release();
    await rest();
    expect(receiver.requests).toHaveLength(4);
    return world.statusOf(endpoint);
  }

  it('the endpoint is active if the success came last', async () => {
    expect(await endInOrder([500, 200])).toBe('active');
    expect(await mailKinds()).toEqual({ delivery_failed: 1 });
  });

  it('it has only just begun to fail if the failure came last', async () => {
    expect(await endInOrder([200, 500])).toBe('failing');
  });

  it('whereas two failures pause it', async () => {
    expect(await endInOrder([500, 500])).toBe('paused');
  });
});

it('fails what is untried when its whole schedule would have ended, and can recover it', async () => {
  const { organization, endpoint, receiver, answerWith } = await world.setUp('kennmarq');
  const ids = await world.publishMany(organization, 10);
  // Each request takes its whole timeout, in a product that pauses nobody.
  const kennmarq = { ...world.ctx.products.get('kennmarq')!, pauseAfterSeconds: null };
  const products = new Map(world.ctx.products).set('kennmarq', kennmarq);
  receiver.respond = (_request, response) => {
    world.clock.advance(kennmarq.timeoutSeconds);
    response.destroy();
  };
  const { rest, advance } = await world.runScheduler({ ...world.ctx, products });
  await rest();
  await advance(60);
  await rest();

  expect(tally(await world.outcomesAt(endpoint, ids))).toEqual({ failed: 10 });
  const tried = new Set(idsSeenBy(receiver));
  const untried = (await world.deliveriesOf(endpoint)).filter(({ eventId }) => !tried.has(eventId));
  expect(untried.length).toBeGreaterThan(0);
  for (const { attempts } of untried) expect(attempts).toMatchObject([{ cause: 'expired' }]);
  expect(await mailKinds()).toEqual({ delivery_failed: 1 });

  answerWith(200);
  await world.call(recoverEndpoint, endpoint.id, { from: START.toISOString() });
  await world.work();
  expect(tally(await world.outcomesAt(endpoint, ids))).toEqual({ delivered: 10 });
});
