import { describe, expect, test } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { remedyForOutcome } from '@/lib/history/remedy';
import { timelineOf } from '@/lib/history/timeline';
import { getDelivery } from '@/lib/history/deliveries/get-delivery';
import { resendDelivery } from '@/lib/recovery/resend-delivery';
import { deleteEndpoint } from '@/lib/endpoints/delete-endpoint';
import { resumeEndpoint } from '@/lib/endpoints/control-sending';
import { updateEndpoint } from '@/lib/endpoints/update-endpoint';
import { getEvent } from '@/lib/history/events/get-event';
import { listEvents } from '@/lib/history/events/list-events';
import { putOrganization } from '@/lib/organizations/put-organization';
import { recoverEndpoint } from '@/lib/operations/recover/recover-endpoint';
import { sharedWorld } from '../support/world';
import * as stories from './stories';

const world = sharedWorld();

const read = (eventId: string) => getEvent(world.ctx, systemActor, eventId);

async function outcomeOf({ eventId }: { eventId: string }) {
  const { outcomes, type } = await read(eventId);
  expect(outcomes).toHaveLength(1);
  const { outcome, endpointId: endpoint } = outcomes[0];
  const listed = await listEvents(world.ctx, systemActor, { outcome, endpoint, limit: 200 });
  expect(listed.items.map(({ id }) => id)).toContain(eventId);
  return { ...outcomes[0], remedy: remedyForOutcome(outcomes[0], type) };
}

async function eventsIn(delivery: string | null) {
  const { items } = await listEvents(world.ctx, systemActor, { delivery });
  return items.map(({ id }) => id);
}

describe('an event that was sent', () => {
  test('failed, with each attempt, until a resend delivers it', async () => {
    const story = await stories.failed(world);
    const view = await outcomeOf(story);
    expect(view).toMatchObject({ outcome: 'failed', remedy: 'resend' });
    expect(view.delivery).toMatchObject({
      attemptCount: 8,
      nextAttemptAt: null,
      lastAttempt: { number: 8, status: 500, cause: 'status', startedAt: story.time },
    });

    story.endpoint.receiver.respond = () => 204;
    await resendDelivery(world.ctx, systemActor, view.deliveryId!);
    await world.work();
    expect(await outcomeOf(story)).toMatchObject({
      outcome: 'delivered',
      deliveryId: view.deliveryId,
      delivery: { lastAttempt: { number: 9, status: 204, cause: null } },
    });
  });

  test('delivered in a batch, which leads back to it and shows the bytes that were sent', async () => {
    const story = await stories.deliveredInBatch(world);
    const view = await outcomeOf(story);
    expect(view).toMatchObject({ outcome: 'delivered', delivery: { batchSize: 12 } });
    expect(await eventsIn(view.deliveryId)).toHaveLength(12);
    expect(await eventsIn(view.deliveryId)).toContain(story.eventId);

    const batch = await getDelivery(world.ctx, systemActor, view.deliveryId!);
    expect(batch.body).toBe(story.endpoint.receiver.requests[2].body.toString());
    expect(batch.attempts.map(({ status }) => status)).toEqual([503, 503, 200]);

    const event = await read(story.eventId);
    const steps = timelineOf(event, event.attempts).map(({ kind }) => kind);
    expect(steps).toEqual(['accepted', 'queued', 'attempt', 'attempt', 'attempt']);
  });

  test('pending, waiting and backlog_full at a failing endpoint, also after it is mended', async () => {
    const { pending, waiting, backlogFull } = await stories.failing(world);
    expect(await outcomeOf(pending)).toMatchObject({
      outcome: 'pending',
      remedy: 'retry',
      delivery: { nextAttemptAt: new Date(pending.time.getTime() + 30_000) },
    });
    expect(await outcomeOf(waiting)).toMatchObject({ outcome: 'waiting', remedy: 'retry' });

    pending.endpoint.receiver.respond = () => 200;
    await world.work(30);
    await world.work(2);
    expect((await outcomeOf(pending)).outcome).toBe('delivered');
    expect((await outcomeOf(waiting)).outcome).toBe('delivered');
    expect(await outcomeOf(backlogFull)).toMatchObject({
      outcome: 'backlog_full',
      since: backlogFull.time,
      cap: 100,
      remedy: 'recover',
    });
  });

  test('summarized, in the one summary that counted it', async () => {
    const story = await stories.summarized(world);
    const later = await world.publish(story.organization);
    const view = await outcomeOf(story);
    expect(view).toMatchObject({ outcome: 'summarized', since: story.time });
    expect(view.deliveryId).toBe(story.endpoint.bodies()[0].id);
    expect(await eventsIn(view.deliveryId)).toEqual([story.eventId]);
    expect(await outcomeOf({ eventId: later })).toMatchObject({ delivery: null, remedy: null });

    await deleteEndpoint(world.ctx, systemActor, story.endpoint.id);
    expect(await outcomeOf({ eventId: later })).toMatchObject({ remedy: 'endpointGone' });
  });
});

describe('an event that was not sent keeps the reason of that moment', () => {
  test('not_subscribed, after the endpoint has subscribed', async () => {
    const story = await stories.notSubscribed(world);
    await updateEndpoint(world.ctx, systemActor, story.endpoint.id, { event_types: null });
    await world.work(2);
    expect(await outcomeOf(story)).toMatchObject({ outcome: 'not_subscribed', delivery: null });
  });

  test('other_environment, without the endpoint that came later', async () => {
    const story = await stories.otherEnvironment(world);
    await world.addEndpoint(story.organization, { environment: 'test' });
    expect(await outcomeOf(story)).toMatchObject({
      outcome: 'other_environment',
      endpointId: story.endpoint.id,
    });
  });

  test('over_quota, with the plan of before the upgrade', async () => {
    const story = await stories.overQuota(world);
    const upgrade = { name: 'Upgraded', plan: 'pro' };
    await putOrganization(world.ctx, systemActor, story.organization, upgrade);
    expect(await outcomeOf(story)).toMatchObject({
      outcome: 'over_quota',
      plan: 'trial',
      cap: 1000,
      since: story.time,
      remedy: 'recoverQuota',
    });
  });

  test.for(['paused', 'pausedInQueue'] as const)('%s, until it is recovered', async (name) => {
    const story = await stories[name](world);
    expect(await outcomeOf(story)).toMatchObject({ outcome: 'paused', remedy: 'resumeFirst' });

    world.clock.advance(600);
    await resumeEndpoint(world.ctx, systemActor, story.endpoint.id);
    await world.work();
    const { outcome, since, delivery } = await outcomeOf(story);
    expect([outcome, since ?? delivery?.endedAt]).toEqual(['paused', story.time]);

    await recoverEndpoint(world.ctx, systemActor, story.endpoint.id, {
      from: '2027-01-01T00:00:00Z',
    });
    await world.work();
    expect((await outcomeOf(story)).outcome).toBe('delivered');

    // One that was cancelled in the queue had its delivery all along.
    const event = await read(story.eventId);
    const missed = timelineOf(event, event.attempts).filter(({ kind }) => kind === 'missed');
    expect(missed).toMatchObject(delivery === null ? [{ reason: 'paused' }] : []);
  });

  test.for(['korzen', 'kennmarq'])('cancelled in %s, with the time of the deletion', async (id) => {
    const story = await stories.cancelled(world, id);
    const { outcome, since, delivery, endpoint, remedy } = await outcomeOf(story);
    expect([outcome, endpoint.status, remedy]).toEqual(['cancelled', 'deleted', 'endpointGone']);
    expect(since ?? delivery?.endedAt).toEqual(story.time);
  });

  test('no outcome where the organization had no endpoints', async () => {
    const organization = await world.addOrganization('korzen');
    const eventId = await world.publish(organization);
    await world.addEndpoint(organization);
    expect((await read(eventId)).outcomes).toEqual([]);
  });
});
