import { describe, expect, it } from 'vitest';
import { resendDelivery } from '@/lib/recovery/resend-delivery';
import { deleteEndpoint } from '@/lib/endpoints/delete-endpoint';
import { pauseEndpoint } from '@/lib/endpoints/control-sending';
import { rotateSecret } from '@/lib/endpoints/secrets';
import { sendTest } from '@/lib/endpoints/send-test';
import { getEvent } from '@/lib/history/events/get-event';
import { createOrganizationKey } from '@/lib/identity/keys/create-key';
import { deleteOrganization } from '@/lib/organizations/delete-organization';
import { pruneHistory } from '@/lib/retention/prune-history';
import { pruneRecords } from '@/lib/retention/prune-records';
import { DAY, dumpDatabase, holdNextRequest, KORZEN_DELAYS, pipelineWorld } from './fixture';

const world = pipelineWorld({ products: { kennmarq: { retentionDays: 10 } } });

const NO_HISTORY = { events: 0, outcomes: 0, deliveries: 0, attempts: 0 };

async function prune(afterSeconds = 0) {
  world.clock.advance(afterSeconds);
  await pruneRecords(world.ctx);
  await pruneHistory(world.ctx);
}

async function countHistory() {
  const { db } = world.ctx;
  return {
    events: await db.event.count(),
    outcomes: await db.outcome.count(),
    deliveries: await db.delivery.count(),
    attempts: await db.attempt.count(),
  };
}

describe('pruning', () => {
  it("keeps an event for its product's retention time from receipt, sent or not", async () => {
    const sent = await world.setUp('kennmarq');
    const withoutEndpoints = await world.addOrganization('korzen');
    await world.publish(sent.organization, { at: '2020-01-01T00:00:00Z' });
    await world.publish(withoutEndpoints);
    await world.work();

    await prune(10 * DAY);
    expect(await countHistory()).toEqual({ events: 2, outcomes: 1, deliveries: 1, attempts: 1 });
    await prune(1);
    expect(await countHistory()).toEqual({ ...NO_HISTORY, events: 1 });
    await prune(20 * DAY);
    expect(await countHistory()).toEqual(NO_HISTORY);
  });

  it('removes batches, summaries and tests, also of a deleted endpoint', async () => {
    const { organization, endpoint } = await world.setUp('korzen');
    const summary = await world.addEndpoint(organization, { mode: 'summary' });
    await world.publishMany(organization, 3);
    await world.call(sendTest, endpoint.id);
    await world.work(912);
    await world.call(deleteEndpoint, summary.id);
    expect(await countHistory()).toEqual({ events: 3, outcomes: 6, deliveries: 4, attempts: 3 });

    await prune(30 * DAY + 1);
    expect(await countHistory()).toEqual(NO_HISTORY);
    expect(await world.statusOf(endpoint)).toBe('active');
  });

  it('never removes what is still to be sent', async () => {
    const single = await world.setUp('kennmarq');
    const batched = await world.setUp('korzen');
    const eventId = await world.publish(single.organization);
    await world.addEndpoint(single.organization);
    single.answerWith(500);
    batched.answerWith(500);
    const batchedIds = [await world.publish(batched.organization)];
    await world.work(1);
    batchedIds.push(await world.publish(batched.organization));

    await prune(100 * DAY);
    single.answerWith(200);
    batched.answerWith(200);
    await world.work();

    expect(await world.outcomesAt(single.endpoint, [eventId])).toEqual(['delivered']);
    expect(await world.outcomesAt(batched.endpoint, batchedIds)).toEqual([
      'delivered',
      'delivered',
    ]);
    await prune();
    // The second batch was made just now, and has a retention time of its own.
    expect(await countHistory()).toEqual({ ...NO_HISTORY, deliveries: 1, attempts: 1 });
  });

  it('spares an old delivery that is being resent', async () => {
    const { organization, endpoint, receiver } = await world.setUp('kennmarq');
    await world.publish(organization);
    await world.work();
    world.clock.advance(11 * DAY);
    await world.call(resendDelivery, (await world.deliveriesOf(endpoint))[0].id);
    await prune();
    await world.work();

    expect(receiver.requests[1].body.equals(receiver.requests[0].body)).toBe(true);
  });

  it('keeps a batch as long as another endpoint keeps one of its events', async () => {
    const { organization, endpoint } = await world.setUp('korzen');
    (await world.addEndpoint(organization)).receiver.respond = () => 500;
    const id = await world.publish(organization);
    await world.work(1);
    await prune(31 * DAY);

    expect(await world.outcomesAt(endpoint, [id])).toEqual(['delivered']);
  });

  it('frees an idempotency key with its event, and no sooner', async () => {
    const organization = await world.addOrganization('kennmarq');
    const keyed = { idempotency_key: 'k', data: { mark_id: 'm' } };
    const publish = () => world.publish(organization, keyed);
    const first = await publish();

    await prune(10 * DAY);
    expect(await publish()).toBe(first);
    await prune(1);
    expect(await publish()).not.toBe(first);
  });

  it('goes in small steps, between which it can stop', async () => {
    const { organization, endpoint } = await world.setUp('kennmarq');
    await world.call(pauseEndpoint, endpoint.id);
    await world.publishMany(organization, 2100);
    world.clock.advance(11 * DAY);

    let looks = 0;
    const afterOneStep = {
      get aborted() {
        return (looks += 1) > 1;
      },
    };
    await pruneHistory(world.ctx, afterOneStep);
    expect(await countHistory()).toMatchObject({ events: 1100, outcomes: 1100 });
    await prune();
    expect(await countHistory()).toEqual(NO_HISTORY);
  });

  it('removes replaced secrets after their day, and notes of refusals after 7', async () => {
    const { organization, endpoint } = await world.setUp('kennmarq');
    await world.call(rotateSecret, endpoint.id);
    await expect(world.publish(organization, { type: 'other' })).rejects.toThrow();
    const { endpointSecret, refusedPublish } = world.ctx.db;
    const counts = async () => [await endpointSecret.count(), await refusedPublish.count()];

    await prune(DAY - 1);
    expect(await counts()).toEqual([2, 1]);
    await prune(6 * DAY);
    expect(await counts()).toEqual([1, 1]);
    await prune(2);
    expect(await counts()).toEqual([1, 0]);
  });
});

describe('deleting an organization', () => {
  it("erases all its data but the audit log's note of that, and nobody else's", async () => {
    const other = await world.setUp('kennmarq');
    const kept = await world.publish(other.organization);
    await world.work();
    // The overview's counts are of all customers together, and name none.
    const ofCustomers = /^public\.(?!shards |traffic_counts )/;
    const linesOf = async () =>
      (await dumpDatabase(world.ctx.db)).filter((line) => ofCustomers.test(line));
    const before = await linesOf();

    const { organization, endpoint, answerWith } = await world.setUp('korzen', { plan: 'trial' });
    await world.addEndpoint(organization, { mode: 'summary' });
    await world.call(createOrganizationKey, organization, {});
    await expect(world.publish(organization, { type: 'other' })).rejects.toThrow();
    answerWith(500);
    await world.publishMany(organization, 1001);
    await world.work(1);
    await world.call(sendTest, endpoint.id);

    await world.call(deleteOrganization, organization);
    await prune(61);

    const added = (await linesOf()).filter((line) => !before.includes(line));
    expect(added).toEqual([
      expect.stringMatching(/^public.audit_entries .*organization_created/),
      expect.stringMatching(/^public.audit_entries .*organization_deleted/),
    ]);
    expect((await world.call(getEvent, kept)).outcomes).toMatchObject([{ outcome: 'delivered' }]);
  });

  it.each([
    ['first', []],
    ['last', [1, ...KORZEN_DELAYS.slice(0, -1)]],
  ])("leaves no trace of a delivery's %s attempt that was under way", async (_, earlier) => {
    const { organization, receiver, answerWith } = await world.setUp('korzen');
    answerWith(500);
    await world.publish(organization);
    await world.workThrough(earlier);

    const held = holdNextRequest(receiver);
    const working = world.work(DAY);
    const answer = await held;
    await world.call(deleteOrganization, organization);
    answer(500);
    await working;

    expect(await countHistory()).toEqual(NO_HISTORY);
    expect(await world.ctx.db.mail.count()).toBe(0);
  });
});
