import { describe, expect, it } from 'vitest';
import { createEndpoint } from '@/lib/endpoints/create-endpoint';
import { deleteEndpoint } from '@/lib/endpoints/delete-endpoint';
import { getEndpoint } from '@/lib/endpoints/read-endpoints';
import { pauseEndpoint, resumeEndpoint } from '@/lib/endpoints/control-sending';
import { updateEndpoint } from '@/lib/endpoints/update-endpoint';
import { getEvent } from '@/lib/history/events/get-event';
import { DAY, holdNextRequest, KORZEN_DELAYS, pipelineWorld, tally } from './fixture';

const world = pipelineWorld();

/** A batch endpoint with one batch that awaits a retry, and one event that waits behind it. */
async function failingWithBacklog() {
  const made = await world.setUp('korzen');
  made.answerWith(500);
  const pending = await world.publish(made.organization);
  await world.work(1);
  return { ...made, eventIds: [pending, await world.publish(made.organization)] };
}

describe('a new endpoint', () => {
  it('is refused beyond 20, also in a race, until one is deleted', async () => {
    const organization = await world.addOrganization('kennmarq');
    const { origin: url } = await world.addReceiver();
    const create = () => world.call(createEndpoint, organization, { url });

    const results = await Promise.allSettled(Array.from({ length: 22 }, create));
    expect(tally(results.map(({ reason }) => reason?.code ?? 'made'))).toEqual({
      made: 20,
      too_many_endpoints: 2,
    });
    await world.call(deleteEndpoint, results.find(({ value }) => value).value.id);
    await expect(create()).resolves.toMatchObject({ status: 'active' });
  });

  it('has no outcome for an earlier event', async () => {
    const organization = await world.addOrganization('kennmarq');
    const id = await world.publish(organization);
    const endpoint = await world.addEndpoint(organization);
    await world.work();

    expect((await world.call(getEvent, id)).outcomes).toEqual([]);
    expect(endpoint.bodies()).toEqual([]);
  });
});

describe('a change of URL', () => {
  it('clears the failure, and makes what is queued due now at the new URL', async () => {
    const { endpoint, receiver, eventIds } = await failingWithBacklog();
    const moved = await world.addReceiver();

    const changed = await world.call(updateEndpoint, endpoint.id, { url: `${moved.origin}/n?a=b` });
    await world.work(1);

    expect(changed).toMatchObject({ status: 'active', failingSince: null });
    expect(moved.requests.map(({ path }) => path)).toEqual(['/n?a=b', '/n?a=b']);
    expect(moved.requests.some(({ body }) => body.equals(receiver.requests[0].body))).toBe(true);
    expect(receiver.requests).toHaveLength(1);
    expect(await world.outcomesAt(endpoint, eventIds)).toEqual(['delivered', 'delivered']);
  });

  it('is none if the same URL is saved again', async () => {
    const { endpoint, receiver } = await failingWithBacklog();
    await world.call(updateEndpoint, endpoint.id, { url: ` ${endpoint.url} ` });
    await world.work(1);

    expect(await world.statusOf(endpoint)).toBe('failing');
    expect(receiver.requests).toHaveLength(1);
  });

  it('does not resume a paused endpoint', async () => {
    const { endpoint } = await world.setUp('korzen');
    await world.call(pauseEndpoint, endpoint.id);
    const changed = await world.call(updateEndpoint, endpoint.id, { url: `${endpoint.url}/2` });
    expect(changed.status).toBe('paused');
  });

  it("does not pause the new address for the old one's hour of failure", async () => {
    const { endpoint } = await failingWithBacklog();
    await world.workThrough([...KORZEN_DELAYS.slice(0, -1), 1900]);
    await world.call(updateEndpoint, endpoint.id, { url: `${endpoint.url}/2` });
    await world.work();

    expect(await world.statusOf(endpoint)).toBe('failing');
  });
});

describe('other changes', () => {
  it('of mode send what was waiting as it was meant', async () => {
    const { organization, endpoint, eventIds, answerWith } = await failingWithBacklog();
    await world.call(updateEndpoint, endpoint.id, { mode: 'summary', summary_minutes: 5 });
    const later = await world.publish(organization);
    answerWith(200);
    await world.workThrough([30, 300]);

    expect(endpoint.bodies().slice(1)).toMatchObject([
      { type: 'decisions' },
      { type: 'decisions' },
      { type: 'summary', bot: 1 },
    ]);
    expect(await world.outcomesAt(endpoint, [...eventIds, later])).toEqual([
      'delivered',
      'delivered',
      'summarized',
    ]);
  });

  it('of types leave each outcome true to the settings of its moment', async () => {
    const { organization, endpoint } = await world.setUp('korzen', { event_types: ['bot'] });
    const publishBoth = async () => [
      await world.publish(organization, { type: 'bot' }),
      await world.publish(organization, { type: 'bot_high' }),
    ];
    const before = await publishBoth();
    await world.call(updateEndpoint, endpoint.id, { event_types: ['bot_high'] });
    const after = await publishBoth();
    await world.work(1);

    expect(await world.outcomesAt(endpoint, before)).toEqual(['delivered', 'not_subscribed']);
    expect(await world.outcomesAt(endpoint, after)).toEqual(['not_subscribed', 'delivered']);
  });

  it('of headers hold from the next attempt on, and leave other settings as they are', async () => {
    const settings = { event_types: ['bot'], rate_limit_per_minute: 600 };
    const made = await world.setUp('korzen', { ...settings, headers: { 'X-Key': 'old' } });
    made.answerWith(401);
    await world.publish(made.organization);
    await world.work(1);
    const changed = await world.call(updateEndpoint, made.endpoint.id, {
      headers: { 'X-Key': 'new' },
    });
    await world.work(30);

    expect(made.receiver.requests.map(({ headers }) => headers['x-key'])).toEqual(['old', 'new']);
    expect(changed).toMatchObject({ eventTypes: ['bot'], rateLimitPerMinute: 600 });
  });

  it.each([
    ['kennmarq', { environment: 'test' }, 'environment'],
    ['kennmarq', { mode: 'batch' }, 'mode'],
    ['korzen', { mode: 'summary', summary_minutes: 7 }, 'summary_minutes'],
    ['korzen', { event_types: [] }, 'event_types'],
  ])('are refused for %s with %j', async (productId, input, field) => {
    const { endpoint } = await world.setUp(productId);
    await expect(world.call(updateEndpoint, endpoint.id, input)).rejects.toMatchObject({
      details: { field },
    });
  });
});

describe('deleting', () => {
  it('cancels what is queued and keeps the history', async () => {
    const { organization, endpoint, receiver, eventIds } = await failingWithBacklog();
    await world.call(deleteEndpoint, endpoint.id);
    const later = await world.publish(organization);
    await world.work(DAY);

    expect(await world.outcomesAt(endpoint, [...eventIds, later])).toEqual([
      'cancelled',
      'cancelled',
      undefined,
    ]);
    expect(await world.deliveriesOf(endpoint)).toMatchObject([
      { status: 'cancelled', attempts: [{ status: 500 }], endpoint: { status: 'deleted' } },
    ]);
    expect(receiver.requests).toHaveLength(1);
    await expect(world.call(getEndpoint, endpoint.id)).rejects.toMatchObject({ code: 'not_found' });
    expect(await world.ctx.db.endpointSecret.count()).toBe(0);
  });
});

describe('an attempt under way', () => {
  const changes = {
    pause: (id) => world.call(pauseEndpoint, id),
    resume: (id) => world.call(pauseEndpoint, id).then(() => world.call(resumeEndpoint, id)),
    deletion: (id) => world.call(deleteEndpoint, id),
    async 'URL change'(id) {
      await world.call(updateEndpoint, id, { url: (await world.addReceiver()).origin });
    },
  };

  async function answerAfter(change, { endpoint, receiver }, status, afterSeconds = 0) {
    const held = holdNextRequest(receiver);
    const working = world.work(afterSeconds);
    const answer = await held;
    await change(endpoint.id);
    answer(status);
    await working;
  }

  it.each([
    ['pause', 200, 'delivered', [200], 'paused'],
    ['pause', 500, 'paused', [500], 'paused'],
    ['resume', 200, 'delivered', [200], 'active'],
    ['resume', 500, 'paused', [500], 'active'],
    ['deletion', 200, 'delivered', [200], 'deleted'],
    ['deletion', 500, 'cancelled', [500], 'deleted'],
    ['URL change', 200, 'delivered', [200], 'active'],
    ['URL change', 500, 'delivered', [500, 200], 'active'],
  ])('during a %s is recorded with its %i', async (change, status, outcome, attempts, health) => {
    const made = await world.setUp('kennmarq');
    const id = await world.publish(made.organization);
    await answerAfter(changes[change], made, status);

    const [delivery] = await world.deliveriesOf(made.endpoint);
    expect(delivery.attempts.map((attempt) => attempt.status)).toEqual(attempts);
    expect(delivery.endpoint.status).toBe(health);
    expect(await world.outcomesAt(made.endpoint, [id])).toEqual([outcome]);
  });

  it.each(Object.keys(changes))('as the last one, during a %s, mails nobody', async (change) => {
    const made = await failingWithBacklog();
    await world.workThrough(KORZEN_DELAYS.slice(0, -1));
    await answerAfter(changes[change], made, 500, 1920);

    const stored = await world.ctx.db.endpoint.findFirstOrThrow();
    expect(stored.pauseReason).toBe(change === 'pause' ? 'manual' : null);
    expect(await world.ctx.db.mail.count()).toBe(0);
  });

  it('during a change of mode counts as any other', async () => {
    const made = await world.setUp('korzen');
    await world.publish(made.organization);
    await answerAfter((id) => world.call(updateEndpoint, id, { mode: 'summary' }), made, 500, 1);

    expect(await world.statusOf(made.endpoint)).toBe('failing');
    await world.work(30);
    expect(await world.deliveriesOf(made.endpoint)).toMatchObject([
      { kind: 'batch', status: 'delivered', attemptCount: 2 },
    ]);
  });
});
