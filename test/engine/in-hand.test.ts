// What happens to an endpoint while a running scheduler has some of its deliveries in hand.
import { describe, expect, it } from 'vitest';
import { MAX_IN_HAND } from '@/lib/delivery/scheduler/lane';
import { pauseEndpoint, resumeEndpoint } from '@/lib/endpoints/control-sending';
import { updateEndpoint } from '@/lib/endpoints/update-endpoint';
import { advanceOperation, recoverEndpoint } from '@/lib/operations';
import { deleteOrganization } from '@/lib/organizations/delete-organization';
import { Prisma } from '@/lib/platform/database/database';
import { resendDelivery } from '@/lib/recovery/resend-delivery';
import { tally } from '../pipeline/fixture';
import { engineWorld, eventually, holdRequests, idsSeenBy } from './fixture';

const world = engineWorld({ products: { korzen: { modes: ['batch', 'event'] } } });

/** Two of its deliveries are under way. */
async function startSending(count: number) {
  const customer = await world.setUp('kennmarq');
  const answers = holdRequests(customer.receiver);
  const ids = await world.publishMany(customer.organization, count);
  const running = await world.runScheduler();
  await eventually(() => expect(answers).toHaveLength(2));

  async function answerAll(status: number) {
    await running.hearAll();
    customer.answerWith(200);
    for (const answer of answers) answer(status);
    await running.rest();
    expect(running.faults).toEqual([]);
  }
  return { ...customer, ...running, ids, answerAll };
}

describe('with attempts under way', () => {
  it('a new URL gets all that the old one did not take, once', async () => {
    const { endpoint, receiver, ids, answerAll } = await startSending(10);
    const moved = await world.addReceiver();
    await world.call(updateEndpoint, endpoint.id, { url: `${moved.origin}/hooks` });
    await answerAll(500);

    expect(receiver.requests).toHaveLength(2);
    expect(idsSeenBy(moved).toSorted()).toEqual(ids.toSorted());
    expect(await world.statusOf(endpoint)).toBe('active');
  });

  it('a new format gets the rest, drafted anew', async () => {
    const { endpoint, ids, answerAll } = await startSending(5);
    await world.call(updateEndpoint, endpoint.id, { format: 'discord' });
    await answerAll(200);
    await eventually(async () => {
      world.clock.advance(1);
      expect(tally(await world.outcomesAt(endpoint, ids))).toEqual({ delivered: 5 });
    });
    expect(endpoint.bodies().map((body) => 'content' in body)).toEqual([
      ...[false, false],
      ...[true, true, true],
    ]);
  });

  it.each([
    [200, 2],
    [500, 4],
  ])('pause, Resume and Resend before an answer of %i make %i POSTs', async (status, posts) => {
    const { endpoint, receiver, ids, answerAll } = await startSending(2);
    await world.call(pauseEndpoint, endpoint.id);
    await world.call(resumeEndpoint, endpoint.id);
    for (const { id } of await world.deliveriesOf(endpoint)) await world.call(resendDelivery, id);
    await answerAll(status);

    expect(await world.outcomesAt(endpoint, ids)).toEqual(['delivered', 'delivered']);
    expect(receiver.requests).toHaveLength(posts);
  });

  it('a late success counts, though Recover has drafted its event anew and that is lost', async () => {
    const { organization, endpoint, receiver, answerWith } = await world.setUp('korzen', {
      mode: 'event',
    });
    const answers = holdRequests(receiver);
    const id = await world.publish(organization);
    const { hearAll, rest } = await world.runScheduler();
    await eventually(() => expect(answers).toHaveLength(1));

    await world.call(pauseEndpoint, endpoint.id);
    await world.call(updateEndpoint, endpoint.id, { mode: 'batch' });
    await world.call(resumeEndpoint, endpoint.id);
    answerWith(500);
    const { operationId } = await world.call(recoverEndpoint, endpoint.id);
    await advanceOperation(world.ctx, operationId);
    await world.call(pauseEndpoint, endpoint.id);
    await hearAll();
    answers[0](200);
    await rest();

    await world.call(resumeEndpoint, endpoint.id);
    expect(await world.deliveriesOf(endpoint)).toMatchObject([
      { kind: 'event', status: 'delivered' },
      { kind: 'batch', status: 'cancelled' },
    ]);
    expect(await world.outcomesAt(endpoint, [id])).toEqual(['delivered']);
    expect(await world.call(recoverEndpoint, endpoint.id)).toMatchObject({ count: 0 });
  });

  it('erasing the organization stops the rest, and leaves nothing behind', async () => {
    const { organization, receiver, answerAll } = await startSending(10);
    await world.call(deleteOrganization, organization);
    await answerAll(500);

    const { db } = world.ctx;
    const tables = [db.delivery, db.storedAttempt, db.attemptStat];
    expect(await Promise.all(tables.map((table) => table.count()))).toEqual([0, 0, 0]);
    expect(receiver.requests).toHaveLength(2);
  });
});

it('stops sending at the bound on what a crash could repeat while nothing is recorded', async () => {
  const { organization, receiver } = await world.setUp('kennmarq');
  const ids = await world.publishMany(organization, MAX_IN_HAND + 50);
  const release = await world.keepOpen('SELECT FROM lanes FOR UPDATE');
  const { scheduler, rest, advance } = await world.runScheduler();
  await eventually(() => expect(receiver.requests.length).toBeGreaterThanOrEqual(MAX_IN_HAND));

  // Another endpoint is the clock here: by its delivery, the first could have gone on.
  const other = await world.setUp('kennmarq');
  await advance(1);
  await world.publish(other.organization);
  await eventually(() => expect(other.receiver.requests).toHaveLength(1));
  expect(scheduler.attemptCount).toBe(MAX_IN_HAND + 1);

  await release();
  await rest();
  expect(idsSeenBy(receiver).toSorted()).toEqual(ids.toSorted());
});

it("keeps a batch's bytes after the product has renamed its noun and fields", async () => {
  const { organization, receiver, answerWith } = await world.setUp('korzen');
  answerWith(500);
  await world.publishMany(organization, 3);
  await world.work(1);

  const korzen = {
    ...world.ctx.products.get('korzen')!,
    noun: { singular: 'verdict', plural: 'verdicts' },
    batchTypeField: 'sort',
    batchIdField: 'uid',
  };
  const products = new Map(world.ctx.products).set('korzen', korzen);
  answerWith(200);
  const { rest, advance } = await world.runScheduler({ ...world.ctx, products });
  await advance(30);
  await rest();
  await world.publishMany(organization, 100);
  await rest();

  const [first, retried, later] = receiver.requests.map(({ body }) => body.toString());
  expect(retried).toBe(first);
  expect(JSON.parse(first).decisions).toHaveLength(3);
  expect(JSON.parse(later).verdicts[0]).toMatchObject({ sort: 'bot', uid: expect.any(String) });
});

it('reads no more of the queue after 3,000 deliveries under a snapshot than before', async () => {
  const { db, prepared } = world.ctx;
  let buffers = 0;
  const queueBuffersOf = (plan): number =>
    plan['Relation Name'] === 'pending_deliveries'
      ? plan['Shared Hit Blocks'] + plan['Shared Read Blocks']
      : (plan.Plans ?? []).reduce((sum, child) => sum + queueBuffersOf(child), 0);

  /** Runs each statement that only reads the queue a second time, to see what it costs. */
  let isMeasuring = false;
  async function $queryRaw(strings: TemplateStringsArray, ...values: unknown[]) {
    const statement = Prisma.sql(strings, ...values);
    const { text } = statement;
    if (isMeasuring && text.includes('pending_deliveries') && !/\b(UPDATE|DELETE)\b/.test(text)) {
      const explain = `EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) ${text}`;
      const { rows } = await world.ctx.pools.prepared.query(explain, statement.values);
      buffers += queueBuffersOf(rows[0]['QUERY PLAN'][0].Plan);
    }
    return prepared.$queryRaw(statement.strings as never, ...statement.values);
  }

  const { organization, receiver } = await world.setUp('kennmarq');
  const { rest } = await world.runScheduler({ ...world.ctx, prepared: { ...prepared, $queryRaw } });
  async function send(count: number) {
    world.clock.advance(1);
    await world.publishMany(organization, count);
    await rest();
  }
  async function costOfOneEvent() {
    [buffers, isMeasuring] = [0, true];
    await send(1);
    isMeasuring = false;
    return buffers;
  }

  await world.keepOpen('SELECT 1', [], 'REPEATABLE READ');
  await send(1);
  const atStart = await costOfOneEvent();
  await send(3000);
  const atEnd = await costOfOneEvent();

  expect([receiver.requests.length, await db.pendingDelivery.count()]).toEqual([3003, 0]);
  expect(atStart).toBeGreaterThan(0);
  // The index has grown by a level. Passing over the dead rows would take about a hundred more.
  expect(atEnd).toBeLessThanOrEqual(atStart + 3);
});
