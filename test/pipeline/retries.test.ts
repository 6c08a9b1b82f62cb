import { describe, expect, it } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { getEndpoint } from '@/lib/endpoints/read-endpoints';
import { retryEndpoint } from '@/lib/endpoints/control-sending';
import { sendTest } from '@/lib/endpoints/send-test';
import { HOUR, KENNMARQ_DELAYS, KORZEN_DELAYS, pipelineWorld } from './fixture';
import { acceptedBy, BOTH, signatureOf } from './verifiers';

const world = pipelineWorld();

/** An endpoint whose one delivery has just failed its first attempt. */
async function failedOnce(productId: string, overrides = {}) {
  const made = await world.setUp(productId);
  made.answerWith(500);
  const eventId = await world.publish(made.organization, overrides);
  await world.work(1);
  return { ...made, eventId };
}

describe('a failed delivery', () => {
  it.each([
    ['korzen', KORZEN_DELAYS],
    ['kennmarq', KENNMARQ_DELAYS],
  ])("follows %s's schedule to the second, then ends as failed", async (productId, delays) => {
    const { endpoint, receiver, eventId } = await failedOnce(productId);

    for (const [index, delay] of delays.entries()) {
      await world.work(delay - 0.001);
      expect(receiver.requests).toHaveLength(index + 1);
      await world.work(0.001);
      expect(receiver.requests).toHaveLength(index + 2);
    }
    await world.work(100 * HOUR);

    const [delivery] = await world.deliveriesOf(endpoint);
    expect(receiver.requests).toHaveLength(8);
    expect(delivery).toMatchObject({ status: 'failed', attemptCount: 8, nextAttemptAt: null });
    expect(delivery.attempts.map(({ number }) => number)).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
    expect(await world.outcomesAt(endpoint, [eventId])).toEqual(['failed']);
  });

  it.each(['korzen', 'kennmarq'])(
    'of %s comes again with the same bytes and a fresh signature',
    async (productId) => {
      const text = 'ñ😊\u2028';
      const data = { request_id: text, mark_id: text, class: 'bot' };
      const { endpoint, receiver } = await failedOnce(productId, { data });
      await world.work(600);

      const [first, second] = receiver.requests;
      expect(second.body.equals(first.body)).toBe(true);
      expect(second.body.toString()).toContain(text);
      expect(signatureOf(second).t - signatureOf(first).t).toBe(600);
      expect(acceptedBy(second, endpoint.secret, world.clock.now())).toEqual(BOTH);
      expect(acceptedBy(first, endpoint.secret, world.clock.now())).toEqual([]);
    },
  );

  it('makes its endpoint failing until the next success', async () => {
    const { endpoint, eventId, answerWith } = await failedOnce('kennmarq');
    expect(await world.call(getEndpoint, endpoint.id)).toMatchObject({
      status: 'failing',
      failingSince: world.clock.now(),
      lastAttempt: { status: 500, cause: 'status' },
    });
    expect(await world.outcomesAt(endpoint, [eventId])).toEqual(['pending']);

    answerWith(204);
    await world.work(60);

    expect(await world.call(getEndpoint, endpoint.id)).toMatchObject({
      status: 'active',
      failingSince: null,
      lastAttempt: { status: 204, error: null },
    });
    expect(await world.outcomesAt(endpoint, [eventId])).toEqual(['delivered']);
  });

  it('is what a redirect makes, which is not followed', async () => {
    const { organization, endpoint, receiver } = await world.setUp('kennmarq');
    receiver.respond = (_, response) => void response.writeHead(307, { location: '/on' }).end();
    await world.publish(organization);
    await world.work();

    const [delivery] = await world.deliveriesOf(endpoint);
    expect(delivery).toMatchObject({ status: 'pending', lastAttempt: { cause: 'redirect' } });
    expect(receiver.requests).toHaveLength(1);
  });

  it.each([
    { status: 429, asked: 900, wait: 900 },
    { status: 503, asked: 5, wait: 60 },
    { status: 503, asked: 99_999, wait: HOUR },
    { status: 500, asked: 900, wait: 60 },
  ])('waits $wait s after a $status with Retry-After: $asked', async ({ status, asked, wait }) => {
    const { organization, endpoint, receiver } = await world.setUp('kennmarq');
    receiver.respond = (_, response) =>
      void response.writeHead(status, { 'retry-after': asked }).end();
    await world.publish(organization);
    await world.work();

    const [{ nextAttemptAt }] = await world.deliveriesOf(endpoint);
    expect(nextAttemptAt - world.clock.now()).toBe(wait * 1000);
  });
});

describe('Retry now', () => {
  it('gives one extra attempt, after whose failure the schedule stands', async () => {
    const { endpoint } = await failedOnce('kennmarq');
    const [before] = await world.deliveriesOf(endpoint);

    world.clock.advance(10);
    expect(await world.call(retryEndpoint, endpoint.id)).toEqual({ count: 1 });
    expect(await world.call(retryEndpoint, endpoint.id)).toEqual({ count: 0 });
    await world.work();

    const [after] = await world.deliveriesOf(endpoint);
    expect(after).toMatchObject({ attemptCount: 2, nextAttemptAt: before.nextAttemptAt });

    await world.workThrough([50, ...KENNMARQ_DELAYS.slice(1)]);
    const [ended] = await world.deliveriesOf(endpoint);
    expect(ended).toMatchObject({ status: 'failed', attemptCount: 9 });
    expect(ended.attempts.filter(({ extra }) => extra)).toMatchObject([{ number: 2 }]);
  });

  it('never ends a delivery or pauses its endpoint, also before the last attempt', async () => {
    const { endpoint } = await failedOnce('korzen');
    await world.workThrough([...KORZEN_DELAYS.slice(0, -1), 1919]);

    await world.call(retryEndpoint, endpoint.id);
    await world.work();

    expect(await world.deliveriesOf(endpoint)).toMatchObject([
      { status: 'pending', attemptCount: 8 },
    ]);
    expect(await world.statusOf(endpoint)).toBe('failing');
  });

  it('heals the endpoint when it succeeds, and leaves other endpoints alone', async () => {
    const other = await failedOnce('kennmarq');
    const { endpoint, answerWith } = await failedOnce('kennmarq');
    answerWith(200);
    await world.call(retryEndpoint, endpoint.id);
    await world.work();

    expect(await world.statusOf(endpoint)).toBe('active');
    expect(other.receiver.requests).toHaveLength(1);
  });

  it('is what a test does if it succeeds, and only then', async () => {
    const { endpoint, eventId, answerWith } = await failedOnce('korzen');
    await world.call(sendTest, endpoint.id);
    await world.work();
    answerWith(200);
    await world.call(sendTest, endpoint.id);
    expect(await world.statusOf(endpoint)).toBe('failing');
    await world.work();

    const types = endpoint.bodies().map(({ type }) => type);
    expect(types).toEqual(['decisions', 'test', 'test', 'decisions']);
    expect(await world.outcomesAt(endpoint, [eventId])).toEqual(['delivered']);
    expect(await world.statusOf(endpoint)).toBe('active');
  });
});

describe('behind a backlog', () => {
  it('a retry that is due goes before first attempts that have waited longer', async () => {
    const { organization, receiver, eventId } = await failedOnce('kennmarq');
    await world.publishMany(organization, 20);
    await world.work(KENNMARQ_DELAYS[0]);

    const firstTwo = receiver.requests.slice(1, 3).map(({ headers }) => headers['webhook-id']);
    expect(firstTwo).toContain(eventId);
  });

  it('Retry now reaches each of thousands of deliveries once', async () => {
    const { organization, endpoint } = await world.setUp('kennmarq');
    await world.publishMany(organization, 4100);
    const dueAt = new Date(world.clock.now().getTime() + 60_000);
    const where = { endpointId: endpoint.id };
    await world.ctx.db.pendingDelivery.updateMany({
      where,
      data: { line: 'retry', failures: 1, dueAt },
    });

    expect(await retryEndpoint(world.ctx, systemActor, endpoint.id)).toEqual({ count: 4100 });
    const brought = { ...where, dueAt: world.clock.now(), scheduledAt: dueAt };
    expect(await world.ctx.db.delivery.count({ where: brought })).toBe(4100);
  });
});
