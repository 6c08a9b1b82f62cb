import { describe, expect, it } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { getEndpoint } from '@/lib/endpoints/read-endpoints';
import { pauseEndpoint } from '@/lib/endpoints/control-sending';
import { sendTest } from '@/lib/endpoints/send-test';
import { DAY, pipelineWorld, tally } from './fixture';

const world = pipelineWorld();

describe('a test', () => {
  it.each(['batch', 'summary'])('has the documented body in %s mode', async (mode) => {
    const { endpoint, receiver } = await world.setUp('korzen', { mode });
    const { deliveryId } = await world.call(sendTest, endpoint.id);

    expect(receiver.requests[0].body.toString()).toBe(
      `{"type":"test","id":"${deliveryId}","at":"2027-03-01T12:00:00.000Z"}`,
    );
  });

  it.each(['live', 'test'])(
    'is a ping in event mode, in the %s environment',
    async (environment) => {
      const { endpoint } = await world.setUp('kennmarq', { environment });
      await world.call(sendTest, endpoint.id);

      expect(endpoint.bodies()).toEqual([
        {
          created: 1803902400,
          data: { message: expect.any(String) },
          id: expect.stringMatching(/^evt_[A-Za-z0-9]{22}$/),
          livemode: environment === 'live',
          object: 'event',
          type: 'ping',
        },
      ]);
    },
  );

  it('shows the answer, is in the history, is not retried and leaves health alone', async () => {
    const { endpoint, receiver } = await world.setUp('kennmarq');
    receiver.respond = (_, response) => void response.writeHead(418).end('a teapot');
    const result = await world.call(sendTest, endpoint.id);
    await world.work(DAY);

    expect(result).toMatchObject({ ok: false, status: 418, response: 'a teapot' });
    expect(result.error).toContain('418');
    expect(await world.deliveriesOf(endpoint)).toMatchObject([
      {
        kind: 'test',
        status: 'failed',
        body: receiver.requests[0].body.toString(),
        attempts: [{ status: 418, response: 'a teapot', durationMs: result.durationMs }],
      },
    ]);
    expect(receiver.requests).toHaveLength(1);
    expect(await world.call(getEndpoint, endpoint.id)).toMatchObject({
      status: 'active',
      lastAttempt: null,
    });
  });

  it('goes out while paused, and resumes nothing', async () => {
    const { endpoint } = await world.setUp('korzen');
    await world.call(pauseEndpoint, endpoint.id);

    expect(await world.call(sendTest, endpoint.id)).toMatchObject({ ok: true, status: 200 });
    expect(await world.statusOf(endpoint)).toBe('paused');
  });

  it('can be had 10 times a minute per endpoint, however many processes are asked', async () => {
    const { organization, endpoint, receiver } = await world.setUp('korzen');
    const other = await world.addEndpoint(organization);
    const contexts = [world.ctx, await world.anotherProcess()];
    const tryTest = (index = 0) =>
      sendTest(contexts[index % 2], systemActor, endpoint.id).then(
        () => 'sent',
        (refusal) => refusal.code,
      );

    const answers = await Promise.all(Array.from({ length: 14 }, (_, index) => tryTest(index)));
    expect(tally(answers)).toEqual({ sent: 10, rate_limited: 4 });
    expect(receiver.requests).toHaveLength(10);
    expect(await world.call(sendTest, other.id)).toMatchObject({ ok: true });

    world.clock.advance(59);
    expect(await tryTest()).toBe('rate_limited');
    world.clock.advance(1);
    expect(await tryTest()).toBe('sent');
  });
});

describe("a type's example", () => {
  it('comes as an event that is not live', async () => {
    const { endpoint } = await world.setUp('kennmarq');
    await world.call(sendTest, endpoint.id, { event_type: 'mark.failed' });

    expect(endpoint.bodies()).toMatchObject([
      { type: 'mark.failed', livemode: false, data: { error: { code: 'unreadable_file' } } },
    ]);
    expect(await world.ctx.db.event.count()).toBe(0);
  });

  it('comes as a batch of one', async () => {
    const { endpoint } = await world.setUp('korzen');
    await world.call(sendTest, endpoint.id, { event_type: 'bot_high' });

    expect(endpoint.bodies()).toMatchObject([
      { type: 'decisions', decisions: [{ class: 'bot_high', bot_score: 97 }], dropped: 0 },
    ]);
  });

  it('comes as a summary of an empty window, and counts in no real one', async () => {
    const { endpoint } = await world.setUp('korzen', { mode: 'summary' });
    await world.call(sendTest, endpoint.id, { event_type: 'bot' });
    await world.work(912);

    expect(endpoint.bodies()).toMatchObject([
      { from: '2027-03-01T12:00:00Z', to: '2027-03-01T12:00:00Z', bot: 1, bot_high: 0 },
      { from: '2027-03-01T12:00:00Z', to: '2027-03-01T12:15:00Z', bot: 0, bot_high: 0 },
    ]);
  });

  it.each(['constructor', 'a\u0000b'])('is refused for the unknown type %j', async (type) => {
    const { endpoint, receiver } = await world.setUp('korzen');
    await expect(world.call(sendTest, endpoint.id, { event_type: type })).rejects.toMatchObject({
      code: 'unknown_type',
    });
    expect(receiver.requests).toEqual([]);
  });
});
