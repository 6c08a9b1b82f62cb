import { describe, expect, it } from 'vitest';
import { updateEndpoint } from '@/lib/endpoints/update-endpoint';
import { retryEndpoint } from '@/lib/endpoints/control-sending';
import { tally } from '../pipeline/fixture';
import { engineWorld, eventually, holdRequests, idsSeenBy } from './fixture';

const world = engineWorld();

describe('a receiver that asks for a wait', () => {
  it('gets nothing during it, and in the end all 120 events though it takes 10 in 2 s', async () => {
    const { organization, endpoint, receiver } = await world.setUp('kennmarq');
    let taken = 0;
    receiver.respond = (_request, response) => {
      taken += 1;
      if (taken <= 10) return 200;
      response.writeHead(429, { 'Retry-After': '2' }).end();
    };
    const ids = await world.publishMany(organization, 120);
    const { rest, advance } = await world.runScheduler();
    await rest();

    for (let period = 1; period < 12; period += 1) {
      const before = receiver.requests.length;
      await advance(1.9);
      await rest();
      expect(receiver.requests).toHaveLength(before);

      taken = 0;
      await advance(0.1);
      await rest();
      // It starts again gently, so few requests are under way when the receiver is full.
      expect(taken).toBeLessThanOrEqual(16);
    }

    expect(tally(await world.outcomesAt(endpoint, ids))).toEqual({ delivered: 120 });
    expect(await world.statusOf(endpoint)).toBe('active');
    expect(await world.ctx.db.mail.count()).toBe(0);
  });

  it('is left alone by the next worker too, until a person asks for an attempt', async () => {
    const { organization, endpoint, receiver } = await world.setUp('kennmarq');
    receiver.respond = (_request, response) =>
      void response.writeHead(429, { 'Retry-After': '600' }).end();
    await world.publish(organization);
    await world.work();
    receiver.respond = () => 200;
    await world.publish(organization);
    await world.work(1);
    expect(receiver.requests).toHaveLength(1);

    await world.call(retryEndpoint, endpoint.id);
    await world.work();
    expect(receiver.requests).toHaveLength(3);
  });
});

describe('removing a rate limit of 1 a minute', () => {
  const limited = { rate_limit_per_minute: 1 };
  const unlimited = { rate_limit_per_minute: null };

  it('lets the queue go at once', async () => {
    const { organization, endpoint, receiver } = await world.setUp('kennmarq', limited);
    const { rest } = await world.runScheduler();
    await world.publishMany(organization, 20);
    await rest();
    expect(receiver.requests).toHaveLength(1);

    await world.call(updateEndpoint, endpoint.id, unlimited);
    await rest();
    expect(receiver.requests).toHaveLength(20);
  });

  it('leaves no wait behind when an attempt was under way', async () => {
    const { organization, endpoint, receiver, answerWith } = await world.setUp('kennmarq', limited);
    const answers = holdRequests(receiver);
    const { rest } = await world.runScheduler();
    await world.publish(organization);
    await eventually(() => expect(answers).toHaveLength(1));
    await world.call(updateEndpoint, endpoint.id, unlimited);
    answers[0](200);
    await rest();

    answerWith(200);
    await world.publish(organization);
    await rest();
    expect(receiver.requests).toHaveLength(2);
  });
});

describe("a worker whose clock is 25 s behind the publisher's", () => {
  const behind = () => ({
    ...world.ctx,
    clock: { now: () => new Date(world.clock.now().getTime() - 25_000) },
  });

  it('sends an event at once', async () => {
    const { organization, receiver } = await world.setUp('kennmarq');
    const earlier = await world.publish(organization);
    const { rest } = await world.runScheduler(behind());
    const later = await world.publish(organization);
    await rest();
    expect(idsSeenBy(receiver).toSorted()).toEqual([earlier, later].toSorted());
  });

  it('sends a batch after the usual second', async () => {
    const { organization, receiver } = await world.setUp('korzen');
    const { rest, advance } = await world.runScheduler(behind());
    await world.publish(organization);
    await rest();
    await advance(1);
    await rest();
    expect(receiver.requests).toHaveLength(1);
  });
});
