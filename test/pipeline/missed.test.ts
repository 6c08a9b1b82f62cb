import { describe, expect, it } from 'vitest';
import { getEndpoint } from '@/lib/endpoints/read-endpoints';
import { pauseEndpoint, resumeEndpoint } from '@/lib/endpoints/control-sending';
import { sendTest } from '@/lib/endpoints/send-test';
import { updateEndpoint } from '@/lib/endpoints/update-endpoint';
import { getDelivery } from '@/lib/history/deliveries/get-delivery';
import { getEvent } from '@/lib/history/events/get-event';
import { getEndpointReport } from '@/lib/history/get-endpoint-activity';
import { remedyForDelivery, remedyForOutcome } from '@/lib/history/remedy';
import { timelineOf } from '@/lib/history/timeline';
import { dismissMissed } from '@/lib/recovery/missed';
import { recoverEndpoint } from '@/lib/operations/recover/recover-endpoint';
import { resendDelivery } from '@/lib/recovery/resend-delivery';
import { pruneHistory } from '@/lib/retention/prune-history';
import { START } from '../support/world';
import { DAY, HOUR, KENNMARQ_DELAYS, KORZEN_DELAYS, pipelineWorld, tally } from './fixture';

const plans = new Map([
  ['small', 5],
  ['large', 20_000],
]);
const world = pipelineWorld({
  products: { korzen: { plans, modes: ['batch', 'summary', 'event'] } },
});

async function setUp(productId: string, settings = {}) {
  const made = await world.setUp(productId, settings);
  const { organization, endpoint } = made;
  const call = (service, ...input) => world.call(service, endpoint.id, ...input);

  async function pauseAndResume(meanwhile: () => Promise<unknown> = async () => {}) {
    await call(pauseEndpoint);
    await meanwhile();
    return call(resumeEndpoint);
  }

  return {
    ...made,
    call,
    pauseAndResume,
    change: (changes) => call(updateEndpoint, changes),
    missed: async () => (await call(getEndpoint)).missed,
    outcomes: async (ids) => tally(await world.outcomesAt(endpoint, ids)),
    miss: (count) => pauseAndResume(() => world.publishMany(organization, count)),

    /** What has been published fails once, and is then cancelled by a pause. */
    async loseQueued() {
      made.answerWith(500);
      await world.work(1);
      await pauseAndResume();
      made.answerWith(200);
      made.receiver.requests.length = 0;
    },

    async recover(input = {}) {
      const { count } = await call(recoverEndpoint, input);
      await world.work();
      return count;
    },
  };
}

const high = { type: 'bot_high', data: { request_id: 'req_high', class: 'bot_high' } };

describe('what an endpoint missed', () => {
  it('outlasts a new URL and Resume, and is in the mail', async () => {
    const made = await setUp('korzen');
    const readMail = await world.openMailbox();
    made.answerWith(500);
    const ids = await world.publishMany(made.organization, 5);
    await world.workThrough([1, ...KORZEN_DELAYS]);
    ids.push(...(await world.publishMany(made.organization, 140)));
    expect((await readMail())[0].text).toContain(
      'Since 2027-03-01 12:00 UTC, it has missed 145 decisions in all.',
    );

    made.answerWith(200);
    await made.change({ url: `${made.receiver.origin}/mended` });
    expect(await made.call(resumeEndpoint)).toMatchObject({
      lastAttempt: null,
      missed: { count: 145, isCapped: false },
    });
    expect(await made.recover()).toBe(145);
    expect(await made.outcomes(ids)).toEqual({ delivered: 145 });
    expect(await made.missed()).toBeNull();
  });

  it('reaches back past a long retry schedule, and a test does not end it', async () => {
    const made = await setUp('kennmarq');
    made.answerWith(500);
    await world.publish(made.organization);
    await world.workThrough([0, ...KENNMARQ_DELAYS]);
    made.answerWith(200);
    const { deliveryId } = await made.call(sendTest);

    expect(await made.call(getEndpoint)).toMatchObject({
      missed: { count: 1, since: START },
      lastAttempt: { status: 500 },
      lastTest: { deliveryId, status: 200 },
    });
    const moved = await made.change({ url: `${made.receiver.origin}/other` });
    expect(moved).toMatchObject({ lastAttempt: null, lastTest: null, missed: { count: 1 } });
    expect(await made.recover()).toBe(1);
  });

  it('says so when it stops counting, and Recover counts all', async () => {
    const made = await setUp('korzen', { plan: 'large' });
    await made.pauseAndResume(async () => {
      for (let bulk = 0; bulk < 11; bulk++) await world.publishMany(made.organization, 910);
    });
    expect(await made.missed()).toMatchObject({ count: 10_000, isCapped: true });
    expect(await made.call(recoverEndpoint, { dry_run: true })).toMatchObject({ count: 10_010 });
  });

  it('can be dismissed as far as it was seen, which a range still finds', async () => {
    const made = await setUp('kennmarq');
    await world.publish(made.organization);
    const { missed } = await made.miss(3);
    world.clock.advance(60);
    await made.miss(2);

    const seen = { until: missed.until.toISOString() };
    await made.call(dismissMissed, seen);
    await made.call(dismissMissed, seen);
    expect(await made.missed()).toMatchObject({ count: 2, since: world.clock.now() });
    const where = { action: 'missed_dismissed' };
    expect(await world.ctx.db.auditEntry.findMany({ where })).toMatchObject([
      { details: { count: 4 } },
    ]);

    expect(await made.recover()).toBe(2);
    expect(await made.recover({ from: START.toISOString() })).toBe(4);
  });

  it('shows again for what was queued at a dismissal and is lost later', async () => {
    const made = await setUp('korzen');
    made.answerWith(500);
    await world.publish(made.organization);
    await world.work(1);
    await world.publishMany(made.organization, 107);
    expect(await made.missed()).toMatchObject({ count: 7 });
    await made.call(dismissMissed);
    expect(await made.missed()).toBeNull();

    world.clock.advance(1);
    expect(await made.pauseAndResume()).toMatchObject({ missed: { count: 101 } });
    made.answerWith(200);
    expect(await made.recover()).toBe(101);
  });

  it('leaves out what has arrived, whatever a resend does', async () => {
    const made = await setUp('kennmarq');
    const readMail = await world.openMailbox();
    const id = await world.publish(made.organization);
    await world.work();
    const [delivery] = await world.deliveriesOf(made.endpoint);

    made.answerWith(500);
    await world.call(resendDelivery, delivery.id);
    await world.workThrough([0, ...KENNMARQ_DELAYS]);
    await world.call(resendDelivery, delivery.id);
    await made.pauseAndResume();

    expect(await made.outcomes([id])).toEqual({ delivered: 1 });
    expect((await world.call(getDelivery, delivery.id)).attempts).toHaveLength(9);
    expect(await readMail()).toEqual([]);
    expect(await made.missed()).toBeNull();
    expect(await made.recover({ from: START.toISOString() })).toBe(0);
  });
});

describe('Recover after a change', () => {
  it('of format drafts anew, and the old delivery points to the new', async () => {
    const made = await setUp('kennmarq');
    made.answerWith(500);
    const [id] = await world.publishMany(made.organization, 2);
    await world.workThrough([0, ...KENNMARQ_DELAYS]);
    made.answerWith(200);
    made.receiver.requests.length = 0;
    await made.change({ format: 'slack' });
    const [old] = await world.deliveriesOf(made.endpoint);
    expect(remedyForDelivery(old)).toBe('resendAnew');

    expect(await made.recover()).toBe(2);
    await world.work(5);
    expect(made.endpoint.bodies()).toMatchObject(Array(2).fill({ text: expect.any(String) }));
    expect((await made.call(getEndpointReport)).unsent.failed).toBe(0);

    const event = await world.call(getEvent, id);
    const replaced = await world.call(getDelivery, old.id);
    expect(replaced).toMatchObject({ isReplaced: true, replacedBy: event.outcomes[0].deliveryId });
    expect(timelineOf(event, event.attempts)).toContainEqual(
      expect.objectContaining({ kind: 'redrafted', earlierId: old.id }),
    );
    expect(remedyForDelivery(replaced)).toBeNull();
    await expect(world.call(resendDelivery, old.id)).rejects.toMatchObject({
      details: { reason: 'resend_replaced' },
    });
  });

  it('of types sends a part of a batch, and the rest once its type is back', async () => {
    const made = await setUp('korzen');
    const bots = await world.publishMany(made.organization, 2);
    const highs = [await world.publish(made.organization, high)];
    await made.loseQueued();
    await made.pauseAndResume(async () => highs.push(await world.publish(made.organization, high)));

    await made.change({ event_types: ['bot'] });
    const { outcomes } = await world.call(getEvent, highs[1]);
    expect(remedyForOutcome(outcomes[0], 'bot_high')).toBe('subscribeFirst');
    expect(await made.missed()).toMatchObject({ count: 2 });
    expect([await made.recover(), await made.recover()]).toEqual([2, 0]);
    expect(await made.outcomes(bots)).toEqual({ delivered: 2 });
    expect(await made.outcomes(highs)).toEqual({ paused: 2 });
    expect(await made.missed()).toBeNull();

    await made.change({ event_types: null });
    expect([await made.recover(), await made.recover()]).toEqual([2, 0]);
    const sent = made.endpoint.bodies().flatMap(({ decisions }) => decisions);
    expect(tally(sent.map((item) => item.class))).toEqual({ bot: 2, bot_high: 2 });
    expect((await world.deliveriesOf(made.endpoint))[0].isReplaced).toBe(true);
  });

  it('to a pattern of types sends those that match it', async () => {
    const made = await setUp('kennmarq');
    await made.miss(2);
    expect(await made.change({ event_types: ['check.*'] })).toMatchObject({ missed: null });
    expect(await made.change({ event_types: ['mark.*'] })).toMatchObject({ missed: { count: 2 } });
    expect(await made.recover()).toBe(2);
    expect(made.receiver.requests).toHaveLength(2);
  });

  it.each([
    ['batch', 'event', ['bot', 'bot', 'bot']],
    ['event', 'batch', ['decisions']],
  ])('from %s to %s mode sends in the new one', async (before, after, types) => {
    const made = await setUp('korzen', { mode: before });
    const ids = await world.publishMany(made.organization, 3);
    await made.loseQueued();
    await made.change({ mode: after });

    expect([await made.recover(), await made.recover()]).toEqual([3, 0]);
    expect(made.endpoint.bodies().map(({ type }) => type)).toEqual(types);
    expect(await made.outcomes(ids)).toEqual({ delivered: 3 });
  });

  it('to summaries counts a lost batch and what was dropped, which ends the warning', async () => {
    const made = await setUp('korzen', { plan: 'small' });
    const ids = await world.publishMany(made.organization, 5);
    await made.loseQueued();
    ids.push(...(await world.publishMany(made.organization, 20)));
    expect(await made.call(getEndpoint)).toMatchObject({ unreportedDropped: 20 });
    await made.change({ mode: 'summary' });

    expect([await made.recover(), await made.recover()]).toEqual([25, 0]);
    await world.work(HOUR + 12);
    expect(made.endpoint.bodies().reduce((sum, { bot }) => sum + bot, 0)).toBe(25);
    expect(await made.outcomes(ids)).toEqual({ summarized: 25 });
    expect(await made.call(getEndpoint)).toMatchObject({ unreportedDropped: 0, missed: null });
  });

  it('from summaries sends the events of a lost one, as far as the plan has room', async () => {
    const made = await setUp('korzen', { plan: 'small', mode: 'summary' });
    const ids = await world.publishMany(made.organization, 8);
    expect(await made.pauseAndResume()).toMatchObject({ missed: { count: 1 } });
    expect(await made.change({ mode: 'batch' })).toMatchObject({ missed: { count: 8 } });

    const owner = await world.person(made.organization.ownerEmail);
    const recover = () => recoverEndpoint(world.ctx, owner, made.endpoint.id);
    expect(await recover()).toMatchObject({ count: 5, overQuota: 3 });
    await world.work();
    expect(await made.outcomes(ids)).toEqual({ delivered: 5, summarized: 3 });
    world.clock.advance(HOUR);
    expect(await recover()).toMatchObject({ count: 3, overQuota: 0 });
    await world.work();
    expect(await made.outcomes(ids)).toEqual({ delivered: 8 });
  });
});

describe('a batch that is no longer whole', () => {
  it.each(['Resend', 'Recover'])('goes without its pruned event, by %s', async (way) => {
    const made = await setUp('korzen');
    await world.publish(made.organization);
    world.clock.advance(0.5);
    const kept = await world.publish(made.organization, high);
    await made.loseQueued();
    const [batch] = await world.deliveriesOf(made.endpoint);
    world.clock.set(new Date(START.getTime() + (30 * DAY + 0.25) * 1000).toISOString());
    await pruneHistory(world.ctx);

    if (way === 'Resend') await world.call(resendDelivery, batch.id);
    expect(await made.recover()).toBe(way === 'Resend' ? 0 : 1);
    expect(made.endpoint.bodies()).toMatchObject([{ decisions: [{ class: 'bot_high' }] }]);
    expect(await made.outcomes([kept])).toEqual({ delivered: 1 });
  });

  it('is resent without the part that was recovered', async () => {
    const made = await setUp('korzen');
    await world.publish(made.organization);
    await world.publish(made.organization, high);
    await made.loseQueued();
    const [batch] = await world.deliveriesOf(made.endpoint);
    await made.change({ event_types: ['bot'] });
    await made.recover();

    await world.call(resendDelivery, batch.id);
    await world.work();
    expect(made.endpoint.bodies()).toMatchObject([
      { decisions: [{ class: 'bot' }] },
      { decisions: [{ class: 'bot_high' }] },
    ]);
  });
});
