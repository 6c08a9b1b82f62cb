import { describe, expect, it } from 'vitest';
import { systemActor } from '@/lib/access';
import { pauseEndpoint, resumeEndpoint, retryEndpoint, updateEndpoint } from '@/lib/endpoints';
import { getDelivery, getEvent } from '@/lib/history';
import {
  advanceOperation,
  recoverEndpoint,
  replayEndpoint,
  withdrawEvents,
} from '@/lib/operations';
import { readQueueHealth } from '@/lib/overview';
import { resendDelivery, skipDelivery } from '@/lib/recovery';
import { engineWorld, eventually, holdRequests, idsSeenBy } from '../engine/fixture';
import { seededRandom } from '../faults/random';

const world = engineWorld({
  products: {
    kennmarq: {
      modes: ['event', 'batch'],
      batchIdField: 'event_id',
      retryDelaysSeconds: [60, 60],
      pauseAfterSeconds: null,
    },
    korzen: { modes: ['event'], retryDelaysSeconds: [60], pauseAfterSeconds: 0 },
  },
});

async function setUp(input: Record<string, unknown> = {}) {
  const organization = await world.addOrganization('kennmarq');
  const endpoint = await world.addEndpoint(organization, { ordered: true, ...input });
  const { receiver } = endpoint;
  const refused = new Set<unknown>();
  receiver.respond = ({ headers }) => (refused.has(headers['kennmarq-event-id']) ? 500 : 200);

  return {
    organization,
    endpoint,
    refused,
    seen: () => idsSeenBy(receiver),
    publish: (key: string | null, count: number) =>
      world.publishMany(organization, count, { ordering_key: key }),
    change: (settings: object) => updateEndpoint(world.ctx, systemActor, endpoint.id, settings),
  };
}

async function outcomeOf(eventId: string | undefined) {
  return (await getEvent(world.ctx, systemActor, eventId!)).outcomes[0]!;
}

async function deliveryOf(eventId: string | undefined) {
  return (await outcomeOf(eventId)).deliveryId!;
}

async function batchesOf(endpointId: string) {
  const attempts = await world.ctx.db.delivery.findMany({
    where: { endpointId, kind: 'batch', isReplaced: false },
    orderBy: { id: 'asc' },
  });
  return attempts.map(({ batchEventIds }) => batchEventIds);
}

describe('an ordered endpoint', () => {
  it('holds a key behind its failing event, and no other key', async () => {
    const { refused, seen, publish } = await setUp();
    const stuck = await publish('a', 3);
    const keyless = await publish(null, 3);
    refused.add(stuck[0]);

    await world.work();
    expect(seen().filter((id) => id !== stuck[0])).toEqual(keyless);
    const held = await outcomeOf(stuck[2]);
    expect(held.waitsFor).toEqual({ eventId: stuck[0], deliveryId: await deliveryOf(stuck[0]) });
    expect(held.delivery).toMatchObject({ isHeld: true, nextAttemptAt: null });
    expect((await outcomeOf(stuck[0])).waitsFor).toBeNull();

    world.clock.advance(59);
    expect((await readQueueHealth(world.ctx)).oldestDueSeconds).toBe(0);
    // By then the others have been held for longer than a whole schedule takes.
    await world.work(1000);
    await world.work(1000);
    expect(seen().slice(4)).toEqual([stuck[0], ...stuck]);
    expect((await outcomeOf(stuck[0])).outcome).toBe('failed');
  });

  it('is paused only when the event behind one that failed for good has failed too', async () => {
    const organization = await world.addOrganization('korzen');
    const { receiver } = await world.addEndpoint(organization, { ordered: true });
    receiver.respond = () => 500;
    const ids = await world.publishMany(organization, 3);
    const outcomes = () => Promise.all(ids.map(async (id) => (await outcomeOf(id)).outcome));

    await world.work();
    await world.work(60);
    expect(await outcomes()).toEqual(['failed', 'pending', 'pending']);
    await world.work(60);
    expect(await outcomes()).toEqual(['failed', 'failed', 'paused']);
  });

  it('goes by acceptance when the clocks of the web processes differ', async () => {
    const { seen, publish } = await setUp();
    const first = await publish('a', 2);
    world.clock.advance(-5);
    const second = await publish('a', 2);
    await world.work(5);
    expect(seen()).toEqual([...first, ...second]);
  });

  it('refuses a repeat with another ordering key', async () => {
    const { organization } = await setUp();
    const event = { idempotency_key: 'one', data: { mark_id: 'm', request_id: 'r' } };
    const id = await world.publish(organization, { ...event, ordering_key: 'a' });
    expect(await world.publish(organization, { ...event, ordering_key: 'a' })).toBe(id);
    await expect(world.publish(organization, event)).rejects.toThrow('another ordering_key');
    await expect(world.publish(organization, { ordering_key: '' })).rejects.toThrow('ordering_key');
  });

  it('finds every key after a crash, however many there are', async () => {
    const { organization, seen } = await setUp();
    const keys = Array.from({ length: 520 }, (_, index) => `key ${index}`);
    await Promise.all(keys.map((key) => world.publish(organization, { ordering_key: key })));
    const { rest } = await world.runScheduler();
    await rest();
    expect(new Set(seen()).size).toBe(keys.length);
  });

  it('lets an owner skip a delivery, and sends the next only when its attempt has ended', async () => {
    const { organization, endpoint, seen, publish } = await setUp();
    const answers = holdRequests(endpoint.receiver);
    const { rest, hearAll, faults } = await world.runScheduler();
    const ids = await publish('a', 2);
    await eventually(() => expect(answers).toHaveLength(1));

    const owner = await world.person(organization.ownerEmail);
    const skipped = await deliveryOf(ids[0]);
    await skipDelivery(world.ctx, owner, skipped);
    await hearAll();
    await eventually(async () => expect((await outcomeOf(ids[1])).delivery?.isHeld).toBe(false));
    // This one is read after the second, so that would have gone by the time that it arrives.
    const other = await publish('b', 1);
    await eventually(() => expect(seen()).toEqual([ids[0], other[0]]));

    endpoint.receiver.respond = () => 200;
    answers[0]!(500);
    answers[1]!(200);
    await rest();
    expect(seen()).toEqual([ids[0], other[0], ids[1]]);
    expect(await getDelivery(world.ctx, owner, skipped)).toMatchObject({
      status: 'cancelled',
      cancelReason: 'skipped',
      attemptCount: 1,
    });
    expect(await world.ctx.db.auditEntry.count({ where: { action: 'delivery_skipped' } })).toBe(1);
    await expect(skipDelivery(world.ctx, owner, skipped)).rejects.toMatchObject({
      code: 'not_skippable',
    });

    await resendDelivery(world.ctx, owner, skipped);
    await rest();
    expect((await outcomeOf(ids[0])).outcome).toBe('delivered');
    expect(faults).toEqual([]);
  });

  it('puts what was queued in order when it is turned on, and frees it when it is turned off', async () => {
    const { refused, seen, publish, change } = await setUp({ ordered: false });
    const early = await publish('a', 2);
    for (const id of early) refused.add(id);
    await world.work();
    const queued = await publish('a', 2);
    await change({ ordered: true });
    const late = await publish('a', 1);

    const { rest } = await world.runScheduler();
    await rest();
    expect(seen().slice(2)).toEqual([early[0]]);

    await change({ ordered: false });
    await rest();
    expect(seen().slice(3).toSorted()).toEqual([early[1], ...queued, ...late]);
  });

  it('recovers in the order of acceptance, not of loss', async () => {
    const { endpoint, refused, seen, publish } = await setUp();
    const ids = await publish('a', 3);
    refused.add(ids[0]);
    await world.work();
    await skipDelivery(world.ctx, systemActor, await deliveryOf(ids[2]));
    world.clock.advance(1);
    await pauseEndpoint(world.ctx, systemActor, endpoint.id);
    world.clock.advance(-5);
    const unsent = await publish('a', 2);
    world.clock.advance(10);
    await resumeEndpoint(world.ctx, systemActor, endpoint.id);
    refused.clear();

    const { rest } = await world.runScheduler();
    const { operationId } = await recoverEndpoint(world.ctx, systemActor, endpoint.id, {});
    while (await advanceOperation(world.ctx, operationId!)) {
      await rest();
      expect(seen()).toHaveLength(1);
    }
    await rest();
    expect(seen().slice(1)).toEqual([...ids, ...unsent]);
  });

  it('has one batch under way, and keeps the order through changes of mode', async () => {
    const { organization, endpoint, seen, publish, change } = await setUp();
    const { receiver } = endpoint;
    const single = await publish('a', 1);
    await change({ mode: 'batch' });
    const first = await publish('a', 99);
    world.clock.advance(-5);
    const backdated = await world.publishMany(organization, 3, { at: '2027-01-01T00:00:00Z' });
    receiver.respond = () => (receiver.requests.length === 1 ? 200 : 500);

    await world.work(10);
    expect(seen()).toHaveLength(2);
    expect(seen()[0]).toBe(single[0]);
    const blocker = { deliveryId: await deliveryOf(first[0]), eventId: null };
    expect((await outcomeOf(backdated[2])).waitsFor).toEqual(blocker);

    await change({ mode: 'event' });
    const last = await publish('a', 1);
    await world.work();
    expect((await outcomeOf(last[0])).waitsFor).toEqual(blocker);

    receiver.respond = () => 200;
    await world.work(60);
    expect(await batchesOf(endpoint.id)).toEqual([[...first, backdated[0]], backdated.slice(1)]);
    expect(seen().at(-1)).toBe(last[0]);
  });

  it('replays in the order of acceptance, behind live events', async () => {
    const { endpoint, seen, publish } = await setUp();
    const first = await publish('a', 2);
    world.clock.advance(-5);
    const second = await publish('a', 2);
    await world.work(10);

    await replayEndpoint(world.ctx, systemActor, endpoint.id, { ids: [...first, ...second] });
    const live = await publish('a', 1);
    await world.work();
    expect(seen().slice(4)).toEqual([...live, ...first, ...second]);
  });

  it('cuts up a recovered batch that another lost event falls into, and no other', async () => {
    const { endpoint, publish } = await setUp({ mode: 'batch' });
    const { receiver } = endpoint;
    const ids = await publish('a', 4);
    // As if the backlog had been full for the second.
    const dropped = { eventId: ids[1]!, endpointId: endpoint.id };
    const [waiting] = await world.ctx.db.waitingEvent.findMany({ where: dropped });
    await world.ctx.db.waitingEvent.deleteMany({ where: dropped });
    await world.ctx.db.storedOutcome.create({
      data: { ...dropped, organizationId: waiting!.organizationId, decision: 'backlog_full' },
    });
    receiver.respond = () => 500;
    await world.work(1);
    await skipDelivery(world.ctx, systemActor, await deliveryOf(ids[0]));
    const later = await publish('a', 2);
    await world.work(1);
    const intact = await deliveryOf(later[0]);
    await skipDelivery(world.ctx, systemActor, intact);

    receiver.respond = () => 200;
    world.clock.advance(1);
    await recoverEndpoint(world.ctx, systemActor, endpoint.id, {});
    await world.work();
    const bodies = receiver.requests.slice(2).map(({ body }) => body.toString().match(/evt_\w+/g));
    expect(bodies).toEqual([[ids[0]], [ids[1]], ids.slice(2), later]);
    expect(await deliveryOf(later[0])).toBe(intact);
    for (const id of ids) expect((await outcomeOf(id)).outcome).toBe('delivered');
  });

  it('replays batches in the order of acceptance across its steps', async () => {
    const { endpoint, publish } = await setUp({ mode: 'batch' });
    const first = await publish('a', 30);
    world.clock.advance(-5);
    const ids = [...first, ...(await publish('a', 480))];
    await world.work(10);
    const before = endpoint.receiver.requests.length;

    await replayEndpoint(world.ctx, systemActor, endpoint.id, { ids });
    await world.work();
    const bodies = endpoint.receiver.requests.slice(before).map(({ body }) => body.toString());
    expect(bodies.join().match(/evt_\w+/g)).toEqual(ids);
  });

  it.each(['event', 'batch'])('goes on in order after a withdrawal, in mode %s', async (mode) => {
    const { organization, endpoint, publish } = await setUp({ mode });
    const { receiver } = endpoint;
    receiver.respond = () => 500;
    const [withdrawn, ...rest] = await publish('a', 3);
    await world.work(1);
    const later = await publish('a', 1);
    world.clock.advance(60);

    const ctx = { ...world.ctx, config: { ...world.ctx.config, readAheadMs: 0 } };
    const selection = { organization: organization.externalId, ids: [withdrawn] };
    await withdrawEvents(ctx, world.key('kennmarq'), selection);
    receiver.respond = () => 200;
    await world.work();

    const bodies = receiver.requests.slice(1).map(({ body }) => body.toString());
    expect(bodies.join().match(/evt_\w+/g)).toEqual([...rest, ...later]);
  });

  it('passes the turn on when the first of a key expires', async () => {
    const { endpoint, seen, publish } = await setUp({ rate_limit_per_minute: 1 });
    endpoint.receiver.respond = () => 500;
    await publish('a', 1);
    await world.work();
    const [expired, held] = await publish('b', 2);

    const { rest, advance } = await world.runScheduler();
    await rest();
    await advance(1000);
    await rest();
    expect(seen()).not.toContain(expired);
    expect((await outcomeOf(expired)).outcome).toBe('failed');
    expect((await outcomeOf(held)).delivery).toMatchObject({ status: 'pending', isHeld: false });
  });

  it.each([1, 2])(
    'keeps each key in order through faults of every kind (seed %i)',
    async (seed) => {
      const random = seededRandom(`steps ${seed}`);
      const luck = seededRandom(`answers ${seed}`);
      const { endpoint, publish, change } = await setUp();
      const accepted = new Map<string, string[]>(['a', 'b', 'c', 'd'].map((key) => [key, []]));
      const lineOf = (id: string) => [...accepted.values()].find((ids) => ids.includes(id)) ?? [];
      const arrived = new Set<string>();
      const overtakers: string[] = [];
      let publishing: Promise<unknown> = Promise.resolve();

      // Whatever was accepted before it under its key must have left the queue.
      endpoint.receiver.respond = async ({ headers }) => {
        const id = String(headers['kennmarq-event-id']);
        await publishing;
        const earlier = lineOf(id).slice(0, lineOf(id).indexOf(id));
        const where = { eventId: { in: earlier } };
        if ((await world.ctx.db.pendingDelivery.count({ where })) > 0) overtakers.push(id);
        if (luck() < 0.2) return 500;
        arrived.add(id);
        return 200;
      };

      let worker = await world.runScheduler();
      const mishaps = [
        () => worker.advance(60),
        () => retryEndpoint(world.ctx, systemActor, endpoint.id),
        () => change({ description: String(random()) }),
        async () => {
          worker.scheduler.close();
          worker = await world.runScheduler();
        },
      ];
      for (let step = 0; step < 30; step += 1) {
        const [key, ids] = [...accepted][Math.floor(random() * accepted.size)]!;
        publishing = publish(key, 1 + Math.floor(random() * 3)).then((added) => ids.push(...added));
        await publishing;
        if (random() < 0.4) await mishaps[Math.floor(random() * mishaps.length)]!();
      }
      // Only retries are hurried, so a turn that was not passed on would stay in the queue.
      await eventually(async () => {
        await retryEndpoint(world.ctx, systemActor, endpoint.id);
        expect(await world.pendingCount()).toBe(0);
      });

      expect(overtakers).toEqual([]);
      const failed = await world.ctx.db.endedDelivery.findMany({ where: { status: 'failed' } });
      const ended = new Set([...arrived, ...failed.map(({ eventId }) => eventId)]);
      expect(ended).toEqual(new Set([...accepted.values()].flat()));
    },
  );
});
