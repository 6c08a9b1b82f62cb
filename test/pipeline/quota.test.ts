import { describe, expect, it } from 'vitest';
import { resendDelivery } from '@/lib/recovery/resend-delivery';
import { pauseEndpoint } from '@/lib/endpoints/control-sending';
import { sendTest } from '@/lib/endpoints/send-test';
import { getEvent } from '@/lib/history/events/get-event';
import { putOrganization } from '@/lib/organizations/put-organization';
import { publishEvents } from '@/lib/publishing/publish-events';
import { DAY, HOUR, pipelineWorld, tally } from './fixture';

const plans = new Map([
  ['small', 5],
  ['large', 250],
]);
const world = pipelineWorld({
  products: { korzen: { plans, backlogLimit: 2 }, kennmarq: { plans } },
});

/** How many of ten more events the plan lets through. */
async function roomLeft({ organization, endpoint }) {
  const outcomes = await world.outcomesAt(endpoint, await world.publishMany(organization, 10));
  return outcomes.filter((outcome) => outcome !== 'over_quota').length;
}

describe("a plan's limit", () => {
  it('is exact when two processes publish at once', async () => {
    const { organization, endpoint } = await world.setUp('korzen', { plan: 'large' });
    const contexts = [world.ctx, await world.anotherProcess()];
    const data = { request_id: 'r', class: 'bot' };
    const events = Array(7).fill({ organization: organization.externalId, type: 'bot', data });

    async function publisher(index: number) {
      const results = [];
      for (let round = 0; round < 6; round += 1) {
        const body = JSON.stringify({ events });
        results.push(...(await publishEvents(contexts[index % 2], world.key('korzen'), body)));
      }
      return results.map(({ id }) => id);
    }
    const ids = (await Promise.all([0, 1, 2, 3, 4, 5, 6, 7].map(publisher))).flat();
    await world.work(1);

    expect(tally(await world.outcomesAt(endpoint, ids))).toEqual({
      delivered: 250,
      over_quota: 86,
    });
    expect(endpoint.bodies().reduce((sum, { dropped }) => sum + dropped, 0)).toBe(86);
  });

  it('goes by the UTC hour of receipt, whatever `at` says', async () => {
    const made = await world.setUp('korzen', { plan: 'small' });
    world.clock.set('2027-03-01T12:59:59.999Z');
    await world.publishMany(made.organization, 2, { at: '2027-03-01T11:00:00Z' });
    await world.publishMany(made.organization, 2, { at: '2027-03-01T13:01:00Z' });
    expect(await roomLeft(made)).toBe(1);

    world.clock.advance(0.001);
    expect(await roomLeft(made)).toBe(5);
  });

  it("counts an event once for all of an organization's endpoints, and for no other's", async () => {
    const made = await world.setUp('kennmarq', { plan: 'small' });
    const second = await world.addEndpoint(made.organization);
    const ids = await world.publishMany(made.organization, 6);

    for (const endpoint of [made.endpoint, second]) {
      expect(tally(await world.outcomesAt(endpoint, ids))).toEqual({ pending: 5, over_quota: 1 });
    }
    expect(await roomLeft(await world.setUp('kennmarq', { plan: 'small' }))).toBe(5);
  });

  it('never counts tests, retries, resends, repeated keys or the test environment', async () => {
    const made = await world.setUp('kennmarq', { plan: 'small' });
    const { organization, endpoint, receiver } = made;
    const sandbox = await world.addEndpoint(organization, { environment: 'test' });
    receiver.respond = () => (receiver.requests.length === 1 ? 500 : 200);

    const keyed = { idempotency_key: 'k', data: { mark_id: 'm' } };
    await world.publish(organization, keyed);
    await world.publish(organization, keyed);
    await world.workThrough([0, 60]);
    await world.call(resendDelivery, (await world.deliveriesOf(endpoint))[0].id);
    await world.call(sendTest, endpoint.id, { event_type: 'mark.failed' });
    await world.publish(organization, {}, 'test');
    await world.work();

    expect(await roomLeft(made)).toBe(4);
    await world.publish(organization, {}, 'test');
    await world.work();
    expect(sandbox.bodies()).toHaveLength(2);
  });

  it('does not count what is only summarized, paused or not subscribed to', async () => {
    const made = await world.setUp('korzen', { plan: 'small', event_types: ['bot'] });
    await world.addEndpoint(made.organization, { mode: 'summary' });
    await world.call(pauseEndpoint, (await world.addEndpoint(made.organization)).id);
    await world.publishMany(made.organization, 20, { type: 'bot_high' });

    expect(await roomLeft(made)).toBe(5);
  });

  it('comes last among the reasons for not sending', async () => {
    const made = await world.setUp('korzen', { plan: 'small' });
    const { organization } = made;
    made.answerWith(500);
    await world.publish(organization);
    await world.work(1);
    await world.addEndpoint(organization);
    await world.addEndpoint(organization, { mode: 'summary' });
    for (const settings of [{ mode: 'summary' }, { event_types: ['bot_high'] }]) {
      await world.call(pauseEndpoint, (await world.addEndpoint(organization, settings)).id);
    }

    const ids = await world.publishMany(organization, 5);
    const { outcomes } = await world.call(getEvent, ids.at(-1));
    expect(outcomes).toMatchObject([
      { outcome: 'backlog_full', cap: 2 },
      { outcome: 'over_quota', plan: 'small', cap: 5, since: world.clock.now() },
      { outcome: 'summarized' },
      { outcome: 'paused' },
      { outcome: 'not_subscribed' },
    ]);
  });

  it('follows a change of plan at once', async () => {
    const made = await world.setUp('korzen', { plan: 'small' });
    const changeTo = (plan) => world.call(putOrganization, made.organization, { name: 'A', plan });
    expect(await roomLeft(made)).toBe(5);
    await changeTo('large');
    expect(await roomLeft(made)).toBe(10);
    await changeTo('small');
    expect(await roomLeft(made)).toBe(0);
  });

  it('is told to the owners when it drops events, at most once a day', async () => {
    const newMail = await world.openMailbox();
    const made = await world.setUp('korzen', { plan: 'small' });
    await world.publishMany(made.organization, 5);
    expect(await newMail()).toEqual([]);

    await roomLeft(made);
    const mails = await newMail();
    expect(mails).toMatchObject([{ to: [made.organization.ownerEmail] }]);
    expect(mails[0].text).toContain('2027-03-01 12:00 UTC');

    for (const seconds of [0, HOUR, DAY - HOUR - 1]) {
      world.clock.advance(seconds);
      await roomLeft(made);
    }
    expect(await newMail()).toEqual([]);

    world.clock.advance(1);
    await roomLeft(made);
    expect(await newMail()).toHaveLength(1);
  });
});
