import { Webhook } from 'standardwebhooks';
import Stripe from 'stripe';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { closeContext } from '@/lib/runtime';
import { getEvent } from '@/lib/history/events/get-event';
import { MAX_REFUSAL_NOTES } from '@/lib/publishing/note-refusals';
import { publishEvent, publishEvents } from '@/lib/publishing/publish-events';
import { sharedWorld } from '../support/world';

const world = sharedWorld();

async function outcomesOf(eventId: string) {
  const { outcomes } = await getEvent(world.ctx, systemActor, eventId);
  return outcomes.map(({ outcome }) => outcome);
}

describe('an event for an endpoint in event mode', () => {
  it('arrives in the documented body, signed for both public verifiers', async () => {
    const organization = await world.addOrganization('kennmarq');
    const { receiver, secret } = await world.addEndpoint(organization);
    const id = await world.publish(organization, {
      data: { mark_id: 'm_1' },
      at: '2027-03-01T12:30:00+01:00',
    });
    expect(await outcomesOf(id)).toEqual(['pending']);
    await world.work();

    const [{ body, headers }] = receiver.requests;
    expect(body.toString()).toBe(
      `{"created":1803900600,"data":{"mark_id":"m_1"},"id":"${id}","livemode":true,"object":"event","type":"mark.completed"}`,
    );
    expect(headers).toMatchObject({
      'content-type': 'application/json',
      'user-agent': 'Kennmarq-Webhooks/1',
      'kennmarq-event-id': id,
      'kennmarq-event-type': 'mark.completed',
      'webhook-id': id,
    });

    vi.useFakeTimers({ toFake: ['Date'], now: world.clock.now() });
    onTestFinished(() => void vi.useRealTimers());
    expect(Stripe.webhooks.constructEvent(body, headers['kennmarq-signature'], secret).id).toBe(id);
    expect(new Webhook(secret).verify(body, headers)).toMatchObject({ id });
    expect(await outcomesOf(id)).toEqual(['delivered']);
  });

  it('keeps every digit, the order of members and every string', async () => {
    const organization = await world.addOrganization('kennmarq');
    const { receiver } = await world.addEndpoint(organization);
    const exact = String.raw`{"b":1,"2":0,"f":1.10,"e":1e400,"n":9007199254740993,"z":"a\u0000b \ud800 \\","u":"ñ😊${'\u2028'}"}`;
    const body = `{ "organization": "${organization.externalId}", "type": "mark.completed",\r\n "data": { "mark_id": "m\\u0000",\n\t"manifest": ${exact} } }`;

    await publishEvent(world.ctx, world.key('kennmarq'), body);
    await world.work();

    expect(receiver.requests[0].body.toString()).toContain(
      `"data":{"mark_id":"m\\u0000","manifest":${exact}}`,
    );
  });

  it('loses the members that may not leave before anything is stored', async () => {
    const organization = await world.addOrganization('kennmarq');
    const data = { request_id: 'r', picture_hash: 'private', picture: 'file' };
    const id = await world.publish(organization, { type: 'check.blocked', data });

    const stored = await world.ctx.db.event.findFirstOrThrow({ where: { id } });
    expect(stored.data).toBe('{"request_id":"r","picture":"file"}');
  });

  it('goes only to endpoints of its environment that chose its type', async () => {
    const organization = await world.addOrganization('kennmarq');
    const test = await world.addEndpoint(organization, { environment: 'test' });
    const live = await world.addEndpoint(organization, { event_types: ['mark.failed'] });
    const liveId = await world.publish(organization);
    const testId = await world.publish(organization, {}, 'test');
    await world.work();

    expect(test.bodies()).toMatchObject([{ id: testId, livemode: false }]);
    expect(live.bodies()).toEqual([]);
    expect((await outcomesOf(liveId)).sort()).toEqual(['not_subscribed', 'other_environment']);
  });

  it('is sent once from a backlog far deeper than the connections', async () => {
    const organization = await world.addOrganization('kennmarq');
    const endpoint = await world.addEndpoint(organization);
    const ids = await world.publishMany(organization, 1200);
    await world.work();

    const arrived = endpoint.bodies().map((body) => body.id);
    expect(arrived.sort()).toEqual(ids.sort());
    expect(endpoint.receiver.connections.total).toBeLessThanOrEqual(64);
  });
});

describe('an idempotency key', () => {
  it('gives the first id, also in a race, within one bulk and from another process', async () => {
    const organization = await world.addOrganization('kennmarq');
    const endpoint = await world.addEndpoint(organization);
    const other = await world.startContext('web');
    onTestFinished(() => closeContext(other));
    const event = {
      organization: organization.externalId,
      type: 'mark.completed',
      data: { mark_id: 'm' },
      idempotency_key: 'once',
    };

    const body = JSON.stringify({ events: [event, event] });
    const answers = await Promise.all(
      [world.ctx, other, world.ctx, other].map((ctx) =>
        publishEvents(ctx, world.key('kennmarq'), body),
      ),
    );
    await world.work();

    expect(new Set(answers.flat().map((answer) => answer.id)).size).toBe(1);
    expect(endpoint.bodies()).toHaveLength(1);
  });

  it('belongs to one organization and environment', async () => {
    const [first, second] = [
      await world.addOrganization('kennmarq'),
      await world.addOrganization('kennmarq'),
    ];
    const ids = await Promise.all([
      world.publish(first, { idempotency_key: 'k' }),
      world.publish(first, { idempotency_key: 'k' }, 'test'),
      world.publish(second, { idempotency_key: 'k' }),
    ]);
    expect(new Set(ids).size).toBe(3);
  });
});

describe('a refused publish', () => {
  it('harms no other item of its bulk, and leaves a note without data', async () => {
    const organization = await world.addOrganization('kennmarq');
    const good = {
      organization: organization.externalId,
      type: 'mark.completed',
      data: { mark_id: 'ok' },
    };
    const events = [
      { ...good, organization: 'nobody', data: { mark_id: 'ref-1', sha256: 'private' } },
      good,
      { ...good, type: 'constructor' },
      { ...good, data: {} },
      { ...good, at: '2027-03-01T12:05:01Z' },
      { ...good, data: { mark_id: 'x'.repeat(256 * 1024) } },
      { ...good, data: { mark_id: 'm', manifest: JSON.parse('['.repeat(64) + ']'.repeat(64)) } },
      null,
    ];

    const results = await publishEvents(
      world.ctx,
      world.key('kennmarq'),
      JSON.stringify({ events }),
    );

    expect(results.map((result) => result.error?.code ?? 'accepted')).toEqual([
      'unknown_organization',
      'accepted',
      'unknown_type',
      'invalid_data',
      'invalid_request',
      'too_large',
      'invalid_data',
      'invalid_request',
    ]);
    const notes = await world.ctx.db.refusedPublish.findMany({ orderBy: { id: 'asc' } });
    expect(notes).toHaveLength(7);
    expect(notes[0]).toMatchObject({
      organization: 'nobody',
      type: 'mark.completed',
      refs: ['ref-1'],
    });
    expect(Object.values(notes[0]).join()).not.toContain('private');
  });

  it('pushes out the oldest notes once there are as many as are kept', async () => {
    const body = JSON.stringify({
      events: Array.from({ length: 1000 }, () => ({ type: 'flood' })),
    });
    for (let round = 0; round < 11; round += 1) {
      await publishEvents(world.ctx, world.key('kennmarq'), body);
    }
    expect(await world.ctx.db.refusedPublish.count()).toBe(MAX_REFUSAL_NOTES);
  });
});
