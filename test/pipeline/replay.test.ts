import { describe, expect, it } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { pauseEndpoint, resumeEndpoint } from '@/lib/endpoints/control-sending';
import { updateEndpoint } from '@/lib/endpoints/update-endpoint';
import { getEvent } from '@/lib/history/events/get-event';
import { timelineOf } from '@/lib/history/timeline';
import { actOnList } from '@/lib/operations/act-on-list';
import { advanceOperation } from '@/lib/operations/advance-operation';
import { getOperation, listRecentOperations } from '@/lib/operations/read-operations';
import { recoverEndpoint } from '@/lib/operations/recover/recover-endpoint';
import { replayEndpoint } from '@/lib/operations/replay/replay-endpoint';
import { withdrawEvents } from '@/lib/operations/withdraw/withdraw-events';
import { resendDelivery } from '@/lib/recovery/resend-delivery';
import { pruneRecords } from '@/lib/retention/prune-records';
import { START } from '../support/world';
import { HOUR, pipelineWorld, tally } from './fixture';

const plans = new Map([
  ['small', 5],
  ['large', 10_000],
]);
const world = pipelineWorld({ products: { korzen: { plans } } });

function replay(endpoint, input = {}, actor = systemActor) {
  return replayEndpoint(world.ctx, actor, endpoint.id, { from: START.toISOString(), ...input });
}

const idsAt = (endpoint) => endpoint.bodies().map(({ id }) => id);
const batchSizesAt = (endpoint) => endpoint.bodies().map(({ decisions }) => decisions.length);

/** An endpoint at which some events have arrived. */
async function delivered(product: string, count: number, options = {}) {
  const made = await world.setUp(product, options);
  const ids = await world.publishMany(made.organization, count);
  await world.work(60);
  made.endpoint.receiver.requests.length = 0;
  return { ...made, ids };
}

async function publishWhilePaused({ organization, endpoint }, overrides = {}) {
  await world.call(pauseEndpoint, endpoint.id);
  const id = await world.publish(organization, overrides);
  await world.call(resumeEndpoint, endpoint.id);
  return id;
}

describe('Replay', () => {
  it('counts first, sends what has arrived once more, and shows both journeys', async () => {
    const { organization, endpoint, ids } = await delivered('kennmarq', 7);
    const preview = await replay(endpoint, { dry_run: true });
    expect(preview).toMatchObject({ count: 7, operationId: null });
    expect(preview.sample!.map(({ id }) => id)).toEqual(ids.slice(2).reverse());

    const { count, operationId } = await replay(endpoint);
    const later = await world.publish(organization);
    await world.work();
    expect(count).toBe(7);
    expect(idsAt(endpoint).sort()).toEqual([...ids, later]);
    const progress = await world.call(getOperation, operationId);
    expect(progress).toMatchObject({ status: 'finished', total: 7, done: 7, stoppedBy: null });

    const { outcomes, replays } = await world.call(getEvent, ids[0]);
    expect(outcomes).toMatchObject([{ outcome: 'delivered' }]);
    expect(replays).toMatchObject([{ operationId, delivery: { status: 'delivered' } }]);
    expect(replays[0].delivery.id).not.toBe(outcomes[0].deliveryId);
  });

  it('gives a new endpoint what it takes today of its environment', async () => {
    const organization = await world.addOrganization('kennmarq');
    const wanted = await world.publish(organization, { data: { mark_id: 'yes' } });
    await world.publish(organization, { data: { mark_id: 'no' } });
    await world.publish(organization, { data: { mark_id: 'yes' } }, 'test');
    await world.publish(organization, { data: { mark_id: 'yes' }, type: 'mark.failed' });
    await world.publish(await world.addOrganization('kennmarq'), { data: { mark_id: 'yes' } });
    const settings = { event_types: ['mark.completed'], filter: { mark_id: 'yes' } };
    const endpoint = await world.addEndpoint(organization, settings);

    expect(await replay(endpoint)).toMatchObject({ count: 1 });
    await world.work();
    expect(idsAt(endpoint)).toEqual([wanted]);
    expect(await world.outcomesAt(endpoint, [wanted])).toEqual(['delivered']);
  });

  it('loses nothing that had arrived when it fails, and leaves the rest to Recover', async () => {
    const made = await delivered('korzen', 2);
    const { endpoint, ids } = made;
    const missed = await publishWhilePaused(made);
    endpoint.receiver.respond = () => 500;
    await replay(endpoint);
    await world.work();
    await world.call(pauseEndpoint, endpoint.id);
    expect(await world.outcomesAt(endpoint, [...ids, missed])).toEqual([
      'delivered',
      'delivered',
      'paused',
    ]);

    endpoint.receiver.respond = () => 200;
    await world.call(resumeEndpoint, endpoint.id);
    expect(await world.call(recoverEndpoint, endpoint.id)).toMatchObject({ count: 1 });
    await world.work();
    expect(batchSizesAt(endpoint)).toEqual([3, 1]);
  });

  it('takes the place of a lost delivery, so that Recover does not send it too', async () => {
    const { organization, endpoint } = await world.setUp('kennmarq');
    const id = await world.publish(organization);
    await world.call(pauseEndpoint, endpoint.id);
    await expect(replay(endpoint)).rejects.toMatchObject({ code: 'endpoint_paused' });
    await world.call(resumeEndpoint, endpoint.id);
    await replay(endpoint);
    await world.work();

    expect(await world.call(recoverEndpoint, endpoint.id)).toMatchObject({ count: 0 });
    const event = await world.call(getEvent, id);
    const kinds = timelineOf(event, event.attempts).map(({ kind }) => kind);
    expect(kinds.join(' ')).toBe('accepted queued cancelled replayed redrafted attempt');
    expect(event).toMatchObject({
      outcomes: [{ outcome: 'delivered' }],
      replays: [{ earlier: { status: 'cancelled' }, delivery: { status: 'delivered' } }],
    });
  });

  it.each(['kennmarq', 'korzen'])(
    'keeps an event of %s delivered when its first delivery fails afterwards',
    async (product) => {
      const { organization, endpoint, answerWith } = await world.setUp(product);
      answerWith(500);
      const ids = await world.publishMany(organization, 2);
      await world.work(5);
      answerWith(200);
      await replay(endpoint, { ids: [ids[0]] });
      await world.work();
      answerWith(410);
      await world.work(2 * 60);
      await world.call(pauseEndpoint, endpoint.id);
      await world.call(resumeEndpoint, endpoint.id);

      const [replayed, other] = await world.outcomesAt(endpoint, ids);
      expect(replayed).toBe('delivered');
      expect(other).toMatch(/failed|paused/);
      const { replays } = await world.call(getEvent, ids[0]);
      expect(replays[0].earlier.status).toMatch(/failed|cancelled/);

      answerWith(200);
      expect(await world.call(recoverEndpoint, endpoint.id)).toMatchObject({ count: 1 });
      await world.work();
      expect(await world.outcomesAt(endpoint, ids)).toEqual(['delivered', 'delivered']);
      expect(endpoint.bodies().at(-1)).toMatchObject(
        product === 'korzen' ? { decisions: { length: 1 } } : { id: ids[1] },
      );
    },
  );

  it('lets no newer event overtake one that waits for an ordered batch', async () => {
    const { organization, endpoint } = await world.setUp('korzen', { ordered: true });
    const publish = (id: string) =>
      world.publish(organization, { data: { request_id: id, class: 'bot' } });
    const first = await publish('first');
    await advanceOperation(world.ctx, (await replay(endpoint)).operationId!);
    expect(await world.outcomesAt(endpoint, [first])).toEqual(['waiting']);
    await publish('second');
    await world.workThrough([60, 60]);

    const sent = endpoint.bodies().flatMap(({ decisions }) => decisions);
    expect(sent.map(({ request_id: id }) => id)).toEqual(['first', 'second']);
  });

  it('keeps the order of a key at an ordered endpoint, through a retry', async () => {
    const { endpoint, receiver, ids } = await delivered('kennmarq', 5, { ordered: true });
    receiver.respond = () => (receiver.requests.length === 2 ? 500 : 200);
    await replay(endpoint);
    await world.workThrough([0, HOUR]);
    expect(idsAt(endpoint)).toEqual([ids[0], ids[1], ...ids.slice(1)]);
  });

  it('leaves both batches as they were for Resend', async () => {
    const { endpoint, ids } = await delivered('korzen', 2);
    await replay(endpoint);
    await world.work();
    const { outcomes, replays } = await world.call(getEvent, ids[0]);
    for (const id of [replays[0].delivery.id, outcomes[0].deliveryId]) {
      await world.call(resendDelivery, id);
      await world.work();
      expect(endpoint.bodies().at(-1)).toMatchObject({ id, decisions: { length: 2 } });
    }
  });

  it('follows a change of format, beside a first journey that is still under way', async () => {
    const { organization, endpoint } = await world.setUp('kennmarq');
    const id = await world.publish(organization);
    await advanceOperation(world.ctx, (await replay(endpoint)).operationId!);
    await world.call(updateEndpoint, endpoint.id, { format: 'slack' });
    await world.workThrough([0, 5]);

    const { outcomes, replays } = await world.call(getEvent, id);
    const arrived = { status: 'delivered', format: 'slack' };
    expect(outcomes).toMatchObject([{ delivery: { ...arrived, isRepeat: false } }]);
    expect(replays).toMatchObject([{ delivery: { ...arrived, isRepeat: true } }]);
  });

  it('counts each event once in the open summary, however often it is asked', async () => {
    const settings = { mode: 'summary', summary_minutes: 5 };
    const organization = await world.addOrganization('korzen');
    const endpoint = await world.addEndpoint(organization, settings);
    const [first] = await world.publishMany(organization, 2);
    await world.work(6 * 60);
    await world.publish(organization);
    await replay(endpoint);
    await replay(endpoint);
    await world.work();
    await world.work(5 * 60);

    expect(endpoint.bodies().map(({ bot }) => bot)).toEqual([2, 3]);
    const { replays } = await world.call(getEvent, first);
    expect(replays).toMatchObject([{ delivery: { id: endpoint.bodies()[1].id } }]);
  });

  it('goes on oldest first after a restart, and ends with a pause', async () => {
    const organization = await world.addOrganization('korzen');
    const ids = await world.publishMany(organization, 1100);
    const endpoint = await world.addEndpoint(organization);
    const { operationId } = await replay(endpoint);
    await advanceOperation(await world.anotherProcess(), operationId!);
    await advanceOperation(world.ctx, operationId!);
    expect(await world.call(listRecentOperations, { replaysTo: [endpoint.id] })).toMatchObject([
      { status: 'running', total: 1100, done: 1000 },
    ]);
    expect(tally(await world.outcomesAt(endpoint, ids.slice(0, 1000)))).toEqual({ pending: 1000 });

    await world.call(pauseEndpoint, endpoint.id);
    await world.call(resumeEndpoint, endpoint.id);
    await world.work();
    expect(endpoint.bodies()).toEqual([]);
    const stopped = { status: 'finished', stoppedBy: 'pause', done: 1000 };
    expect(await world.call(getOperation, operationId)).toMatchObject(stopped);

    world.clock.advance(31 * 24 * HOUR);
    await pruneRecords(world.ctx);
    expect(await world.ctx.db.operationEvent.count()).toBe(0);
    await expect(world.call(getOperation, operationId)).rejects.toMatchObject({
      code: 'not_found',
    });
  });

  it("uses an owner's quota, tells where to go on, and gives way to live traffic", async () => {
    const { organization, endpoint } = await delivered('korzen', 2, { plan: 'small' });
    await world.publishMany(organization, 2);
    const restFrom = world.clock.now();
    await world.work(HOUR);
    const owner = await world.person(organization.ownerEmail);
    const to = world.clock.now().toISOString();
    await world.publishMany(organization, 3);

    const started = await replay(endpoint, { to }, owner);
    expect(started).toMatchObject({ count: 2, overQuota: 2, restFrom });
    expect(await replay(endpoint, { to }, owner)).toMatchObject({ count: 0, overQuota: 4 });
    await world.publish(organization);
    await world.work();
    const progress = await world.call(getOperation, started.operationId);
    expect(progress).toMatchObject({ status: 'finished', stoppedBy: 'quota', done: 1 });
    expect(await replay(endpoint, { to })).toMatchObject({ count: 4, overQuota: 0 });
  });
});

describe('a selection', () => {
  it('takes the events that meet all of its conditions, and keeps none of their text', async () => {
    const made = await delivered('kennmarq', 2);
    const { organization, endpoint, ids } = made;
    const data = { mark_id: 'mark_of_jo' };
    await publishWhilePaused(made, { type: 'mark.failed', data });
    const count = async (input) => (await replay(endpoint, { ...input, dry_run: true })).count;

    expect(await count({ organization: organization.externalId })).toBe(3);
    expect(await count({ types: ['mark.*'] })).toBe(3);
    expect(await count({ types: ['mark.failed'], ids })).toBe(0);
    expect(await count({ ids: [ids[0], ids[0]] })).toBe(1);
    expect(await count({ to: world.clock.now().toISOString() })).toBe(2);
    expect(await count({ endpoint: endpoint.id, outcome: 'paused' })).toBe(1);

    expect(await replay(endpoint, { reference: ' mark_of_jo ' })).toMatchObject({ count: 1 });
    const entries = await world.ctx.db.auditEntry.findMany({
      where: { action: 'endpoint_replayed' },
    });
    expect(entries).toMatchObject([{ details: { count: 1, byReference: true } }]);
    expect(JSON.stringify(entries[0]!.details)).not.toContain('mark_of_jo');
  });

  it('narrows a recovery, which then sends nothing twice either', async () => {
    const made = await delivered('kennmarq', 1);
    const { endpoint } = made;
    const wanted = await publishWhilePaused(made, { type: 'mark.failed' });
    await publishWhilePaused(made);
    const recover = (input = {}) =>
      world.call(recoverEndpoint, endpoint.id, { types: ['mark.failed'], ...input });

    expect(await recover({ dry_run: true })).toMatchObject({ count: 1, sample: [{ id: wanted }] });
    expect(await recover()).toMatchObject({ count: 1 });
    expect(await recover()).toMatchObject({ count: 0 });
    await world.work();
    expect(idsAt(endpoint)).toEqual([wanted]);
  });

  it('is refused if it could take more than was meant, or names what does not exist', async () => {
    const { endpoint } = await world.setUp('kennmarq');
    const other = await world.addOrganization('kennmarq');
    const refusals = [
      [{ from: null, product: 'kennmarq' }, { reason: 'selection_empty' }],
      [{ ids: [] }, { field: 'ids' }],
      [{ ids: ['42'] }, { field: 'ids' }],
      [{ reference: ' ' }, { field: 'reference' }],
      [{ reference: null }, { field: 'reference' }],
      [{ types: ['mark.complete'] }, { field: 'types' }],
      [{ organization: other.externalId }, { field: 'organization' }],
      [{ to: '2020-01-01T00:00:00Z' }, { field: 'to' }],
    ];
    for (const [input, details] of refusals) {
      await expect(replay(endpoint, input)).rejects.toMatchObject({ details });
    }
  });
});

describe('an action on the events list', () => {
  it('takes no more than the list showed when it was counted', async () => {
    const made = await delivered('kennmarq', 2);
    const paused = await publishWhilePaused(made);
    const query = { outcome: 'paused', from: '2027-03-01', type: '', cursor: paused, limit: '1' };
    const action = { kind: 'replay', endpointId: made.endpoint.id, query };
    const { count, countedUntil } = await world.call(actOnList, action);
    expect(count).toBe(1);

    world.clock.advance(1);
    await publishWhilePaused(made);
    await world.call(actOnList, { ...action, countedUntil });
    await world.work();
    expect(idsAt(made.endpoint)).toEqual([paused]);
  });

  it('is refused without a filter, or with one that it cannot follow', async () => {
    const { endpoint } = await world.setUp('kennmarq');
    const refusals = [
      [{ product: 'kennmarq' }, 'selection_empty'],
      [{ from: '2027-03-01', delivery: endpoint.id }, 'selection_unfit_filter'],
      [{ type: 'mark.*' }, 'selection_unfit_filter'],
    ];
    for (const [query, reason] of refusals) {
      const asked = world.call(actOnList, { kind: 'withdraw', query });
      await expect(asked).rejects.toMatchObject({ details: { reason } });
    }
  });
});

describe('a withdrawal', () => {
  function withdraw(ids: string[]) {
    const ctx = { ...world.ctx, config: { ...world.ctx.config, readAheadMs: 0 } };
    return withdrawEvents(ctx, systemActor, { ids });
  }

  it('keeps its events out of a replay that is queued, under way or asked later', async () => {
    const { endpoint, ids } = await delivered('korzen', 3);
    await advanceOperation(world.ctx, (await replay(endpoint)).operationId!);
    await replay(endpoint);
    await withdraw([ids[0]!]);
    expect(await replay(endpoint)).toMatchObject({ count: 2 });
    await world.work();

    expect(batchSizesAt(endpoint)).toEqual([2, 2, 2]);
    expect(tally(await world.outcomesAt(endpoint, ids))).toEqual({ delivered: 3 });
  });

  it('takes a replayed event out of the open summary', async () => {
    const settings = { mode: 'summary', summary_minutes: 5 };
    const { organization, endpoint } = await world.setUp('korzen', settings);
    const [first] = await world.publishMany(organization, 2);
    await world.work(6 * 60);
    await replay(endpoint);
    await world.work();
    await withdraw([first!]);
    await world.workThrough([0, 5 * 60]);

    expect(endpoint.bodies().map(({ bot }) => bot)).toEqual([2, 1]);
  });
});
