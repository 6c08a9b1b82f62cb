import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, inject, onTestFinished, test } from 'vitest';
import { systemActor, type Actor } from '@/lib/access/actor';
import type { Context } from '@/lib/context';
import { closeDueWindows, lockHistory } from '@/lib/delivery';
import { Scheduler } from '@/lib/delivery/scheduler/scheduler';
import { allShardNumbers } from '@/lib/delivery/store/shards';
import { getEndpoint, pauseEndpoint, resumeEndpoint } from '@/lib/endpoints';
import { getEvent } from '@/lib/history';
import {
  advanceOperation,
  eraseEvents,
  recoverEndpoint,
  replayEndpoint,
  withdrawEvents,
} from '@/lib/operations';
import { publishEvent } from '@/lib/publishing';
import { resendDelivery } from '@/lib/recovery';
import { createClient } from '@/sdk/src/client';
import { engineWorld, eventually, holdRequests, idsSeenBy } from '../engine/fixture';
import { KORZEN_DELAYS } from '../pipeline/fixture';
import { serveApi } from '../support/api';
import type { TestOrganization } from '../support/world';

const world = engineWorld({
  products: { korzen: { backlogLimit: 3, modes: ['event', 'batch', 'summary'] } },
});

const withLease = (readAheadMs: number): Context => ({
  ...world.ctx,
  config: { ...world.ctx.config, readAheadMs },
});

/** Without the wait, which is for a worker that has read ahead. */
const withdraw = (input: object, actor: Actor = systemActor) =>
  withdrawEvents(withLease(0), actor, input);
const erase = (input: object) => eraseEvents(withLease(0), systemActor, input);

async function finish({ operationId }: { operationId: string | null }) {
  while (await advanceOperation(world.ctx, operationId!));
}

/** One event for each reference. */
async function publishAll(organization: TestOrganization, ...references: string[]) {
  const ids: string[] = [];
  for (const text of references) {
    const isKorzen = organization.productId === 'korzen';
    const data = isKorzen ? { request_id: text, class: 'bot' } : { mark_id: text };
    ids.push(await world.publish(organization, { data }));
  }
  return ids;
}

const textsAt = ({ requests }: { requests: { body: Buffer }[] }) =>
  requests.map(({ body }) => body.toString());
const missedAt = async ({ id }: { id: string }) =>
  (await world.call(getEndpoint, id)).missed?.count ?? 0;
const refusalOf = (call: Promise<unknown>) =>
  call.then(
    () => null,
    (error) => error.details,
  );

describe('withdrawing', () => {
  test('stops what is queued, leaves the rest, and says who, when and how many had arrived', async () => {
    const { organization, endpoint, receiver } = await world.setUp('kennmarq');
    const [arrived] = await publishAll(organization, 'bad');
    await world.work();
    const [queued, good] = await publishAll(organization, 'bad', 'good');
    const key = world.key('kennmarq');

    const counted = await withdraw({ reference: 'bad', dry_run: true }, key);
    expect(counted).toMatchObject({ count: 2, arrived: 1, operationId: null });
    expect(await world.outcomesAt(endpoint, [queued])).toEqual(['pending']);

    const started = await withdraw({ reference: 'bad' }, key);
    expect(started).toMatchObject({ count: 2, arrived: 1 });
    const outcomes = ['delivered', 'withdrawn', 'pending'];
    expect(await world.outcomesAt(endpoint, [arrived, queued, good])).toEqual(outcomes);
    await world.work();

    expect(idsSeenBy(receiver)).toEqual([arrived, good]);
    const at = world.clock.now();
    expect((await world.call(getEvent, queued)).withdrawn).toEqual({ at, by: 'admin key' });
    const portal = {
      kind: 'portal',
      email: 'a@b.example',
      organizationId: organization.id,
      role: 'owner',
    } as const;
    expect((await getEvent(world.ctx, portal, queued)).withdrawn).toEqual({ at, by: null });
    expect(await world.ctx.db.operation.findMany()).toMatchObject([
      { status: 'finished', total: 2, done: 2, arrived: 1 },
    ]);
    expect(await world.ctx.db.auditEntry.count({ where: { action: 'events_withdrawn' } })).toBe(1);

    const deliveries = await world.deliveriesOf(endpoint);
    expect(deliveries[1]).toMatchObject({ cancelReason: 'withdrawn', isReplaced: false });
    for (const { id } of deliveries.slice(0, 2)) {
      expect(await refusalOf(world.call(resendDelivery, id))).toEqual({
        reason: 'resend_withdrawn',
      });
    }
  });

  test('counts what had arrived also if nobody lives to answer', async () => {
    const { organization } = await world.setUp('kennmarq');
    await publishAll(organization, 'bad');
    await world.work();
    await publishAll(organization, 'bad');

    const queue = { ...world.ctx.queue, wake: () => Promise.reject(new Error('It died.')) };
    const dying = withdrawEvents({ ...world.ctx, queue }, systemActor, { reference: 'bad' });
    await expect(dying).rejects.toThrow('It died.');
    await finish({ operationId: (await world.ctx.db.operation.findFirstOrThrow()).id });
    expect(await world.ctx.db.operation.findMany()).toMatchObject([{ done: 2, arrived: 1 }]);
  });

  test('by endpoint takes only the events that were meant for it', async () => {
    const { organization, endpoint } = await world.setUp('korzen', { mode: 'event' });
    const picky = await world.addEndpoint(organization, { mode: 'event', channels: ['eu'] });
    const ids = [
      await world.publish(organization, { channels: ['eu'] }),
      await world.publish(organization),
    ];
    expect(await withdraw({ endpoint: picky.id })).toMatchObject({ count: 1 });
    expect(await world.outcomesAt(endpoint, ids)).toEqual(['withdrawn', 'pending']);
  });

  test('leaves a closed summary as it is, as its receiver may have those counts already', async () => {
    const settings = { mode: 'summary', summary_minutes: 5 };
    const { organization, endpoint, receiver } = await world.setUp('korzen', settings);
    const ids = await publishAll(organization, 'bad', 'good');
    world.clock.advance(320);
    await closeDueWindows(world.ctx);

    await finish(await withdraw({ reference: 'bad' }));
    await world.work();
    expect(textsAt(receiver)).toEqual([expect.stringContaining('"bot":2')]);
    expect(await world.outcomesAt(endpoint, ids)).toEqual(['summarized', 'summarized']);
  });

  test('holds from the answer on, for a worker that hears nothing and before any step', async () => {
    const { organization, endpoint, receiver } = await world.setUp('kennmarq');
    const bad = await world.publishMany(organization, 12);
    const good = await world.publish(organization);
    // The first answer is a success, after which the worker reads ahead.
    const held = holdRequests(receiver);
    const ctx = withLease(500);
    const faults: unknown[] = [];
    const scheduler = new Scheduler(ctx, { gathers: false, onFault: (err) => faults.push(err) });
    try {
      await scheduler.take(allShardNumbers);
      await eventually(() => expect(held).toHaveLength(2));
      held[0](200);
      await eventually(() => expect(held).toHaveLength(4));

      await withdrawEvents(ctx, systemActor, { ids: bad });
      const underWay = idsSeenBy(receiver);
      receiver.respond = () => 200;
      for (const answer of held.slice(1)) answer(200);
      await eventually(() => expect(idsSeenBy(receiver)).toContain(good));
      await eventually(() => expect(scheduler.isIdle).toBe(true));

      expect(idsSeenBy(receiver)).toEqual([...underWay, good]);
      expect(await world.outcomesAt(endpoint, bad)).toEqual(
        bad.map((id) => (underWay.includes(id) ? 'delivered' : 'withdrawn')),
      );
      expect(faults).toEqual([]);
    } finally {
      scheduler.close();
    }
  });

  test.each([
    [200, 'delivered'],
    [500, 'withdrawn'],
  ])(
    'lets an attempt under way end with %i as %s, and keeps no answer to an erased event',
    async (status, outcome) => {
      const { organization, endpoint, receiver } = await world.setUp('kennmarq');
      const answers: (() => void)[] = [];
      receiver.respond = ({ body }, response) =>
        void answers.push(() => response.writeHead(status).end(body));
      const { rest } = await world.runScheduler();
      const ids = await publishAll(organization, 'jane');
      await eventually(() => expect(answers).toHaveLength(1));

      await finish(await erase({ ids }));
      answers[0]();
      await rest();

      expect(await world.outcomesAt(endpoint, ids)).toEqual([outcome]);
      expect(await world.deliveriesOf(endpoint)).toMatchObject([
        { body: null, nextAttemptAt: null, attempts: [{ status, response: null }] },
      ]);
    },
  );

  test('makes a batch again under a new id, with its schedule, and makes room in the backlog', async () => {
    const { organization, endpoint, receiver, answerWith } = await world.setUp('korzen', {
      mode: 'batch',
    });
    answerWith(500);
    const inBatch = await publishAll(organization, 'bad', 'good-1');
    await world.work(5);
    const waiting = await publishAll(organization, 'bad', 'bad', 'good-2');
    const [before] = await world.deliveriesOf(endpoint);

    await finish(await withdraw({ reference: 'bad' }));
    const later = await publishAll(organization, 'good-3', 'good-4', 'too-many');
    expect(await world.outcomesAt(endpoint, [...inBatch, ...waiting, ...later])).toEqual([
      ...['withdrawn', 'pending', 'withdrawn', 'withdrawn'],
      ...['waiting', 'waiting', 'waiting', 'backlog_full'],
    ]);
    const [old, successor] = await world.deliveriesOf(endpoint);
    expect(old).toMatchObject({ id: before.id, status: 'cancelled', replacedBy: successor.id });
    expect(successor).toMatchObject({
      eventIds: [inBatch[1]],
      nextAttemptAt: before.nextAttemptAt,
    });

    answerWith(200);
    await world.workThrough([30, 5]);
    expect(endpoint.bodies()[1].id).toBe(successor.id);
    expect(
      textsAt(receiver)
        .slice(1)
        .join()
        .match(/bad|good-\d/g),
    ).toEqual([1, 2, 3, 4].map((n) => `good-${n}`));
  });

  test('keeps an event out of a batch and a summary that are made before any step', async () => {
    const { organization, endpoint, receiver } = await world.setUp('korzen', { mode: 'batch' });
    const summaries = await world.addEndpoint(organization, {
      mode: 'summary',
      summary_minutes: 5,
    });
    const ids = await publishAll(organization, 'bad', 'good');
    await withdraw({ reference: 'bad' });

    world.clock.advance(320);
    await closeDueWindows(world.ctx);
    await (await world.runScheduler()).rest();

    expect(
      textsAt(receiver)
        .join()
        .match(/bad|good/g),
    ).toEqual(['good']);
    expect(textsAt(summaries.receiver)).toEqual([expect.stringContaining('"bot":1')]);
    expect(await world.outcomesAt(endpoint, ids)).toEqual(['withdrawn', 'delivered']);
    expect(await world.outcomesAt(summaries, ids)).toEqual(['withdrawn', 'summarized']);
  });

  test.each(['before', 'after'])('is not missed or recovered, %s the steps', async (when) => {
    const { organization, endpoint, receiver } = await world.setUp('kennmarq');
    const cancelled = await publishAll(organization, 'bad', 'good');
    await world.call(pauseEndpoint, endpoint.id);
    const neverSent = await publishAll(organization, 'bad', 'good');
    await world.call(resumeEndpoint, endpoint.id);

    const started = await withdraw({ reference: 'bad' });
    if (when === 'after') await finish(started);
    expect(await missedAt(endpoint)).toBe(2);
    await world.call(recoverEndpoint, endpoint.id, {});
    const recovery = await world.ctx.db.operation.findFirstOrThrow({ where: { kind: 'recover' } });
    await finish({ operationId: recovery.id });
    await world.work();

    expect(idsSeenBy(receiver).sort()).toEqual([cancelled[1], neverSent[1]]);
    expect(await world.outcomesAt(endpoint, [cancelled[0], neverSent[0]])).toEqual([
      'withdrawn',
      'withdrawn',
    ]);
  });

  test.each(['event', 'batch'])(
    'lets the next of a key go at an ordered %s endpoint',
    async (mode) => {
      const { organization, receiver } = await world.setUp('korzen', { mode, ordered: true });
      receiver.respond = ({ body }) => (body.includes('bad') ? 500 : 200);
      const { advance, rest, faults } = await world.runScheduler();
      for (const request_id of ['bad', 'good-1', 'bad', 'good-2']) {
        await world.publish(organization, {
          data: { request_id, class: 'bot' },
          ordering_key: 'a',
        });
      }
      await rest();
      await advance(5);
      await rest();
      expect(receiver.requests).toHaveLength(1);

      await finish(await withdraw({ reference: 'bad' }));
      await rest();
      // A batch that is made again keeps the time of its retry.
      if (mode === 'batch') await advance(30);
      await rest();

      expect(
        textsAt(receiver)
          .slice(1)
          .join()
          .match(/bad|good-\d/g),
      ).toEqual(['good-1', 'good-2']);
      expect(faults).toEqual([]);
    },
  );

  test('takes an event out of a replay that is queued, and no later one has it', async () => {
    const { organization, endpoint, receiver } = await world.setUp('korzen', { mode: 'batch' });
    const ids = await publishAll(organization, 'bad', 'good');
    await world.work(5);
    const replay = () => world.call(replayEndpoint, endpoint.id, { ids });
    await finish(await replay());

    await finish(await erase({ reference: 'bad' }));
    await world.work();
    expect(await replay()).toMatchObject({ count: 1 });
    await world.work();

    const carried = textsAt(receiver).map((text) => text.match(/bad|good/g));
    expect(carried).toEqual([['bad', 'good'], ['good'], ['good']]);
    expect(await world.outcomesAt(endpoint, ids)).toEqual(['delivered', 'delivered']);
  });
});

test('the client withdraws and erases, and the API then shows who did, and no data', async () => {
  const api = await serveApi(withLease(0));
  onTestFinished(api.stop);
  const admin = await api.client('kennmarq');
  const client = createClient({ url: api.url, key: admin.token });
  const { organization } = await world.setUp('kennmarq');
  const [id] = await publishAll(organization, 'jane');

  await expect(client.withdraw({})).rejects.toMatchObject({ code: 'invalid_request' });
  await expect(client.withdraw({ ids: [id], from: new Date(NaN) })).rejects.toThrow('valid value');
  const withdrawnAt = world.clock.now().toISOString();
  expect(await client.withdraw({ ids: [id] })).toMatchObject({ count: 1, arrived: 0 });
  world.clock.advance(60);
  const erased = await client.erase({ organization: organization.externalId, contains: 'jane' });
  await world.work();

  const operation = await admin.get(`/operations/${erased.operation_id}`);
  expect(operation.json).toMatchObject({ status: 'finished', total: 1, done: 1, arrived: 0 });
  expect((await admin.get(`/events/${id}`)).json).toMatchObject({
    data: null,
    withdrawn: { at: withdrawnAt, by: expect.any(String) },
    erased: { at: world.clock.now().toISOString() },
    outcomes: [{ outcome: 'withdrawn', since: withdrawnAt }],
  });
});

describe('erasing', () => {
  async function dump() {
    const program = join(inject('postgres').binDir, 'pg_dump');
    const { stdout } = await promisify(execFile)(program, [world.ctx.config.databaseUrl], {
      maxBuffer: Infinity,
    });
    return stdout;
  }

  const publishText = (organization: TestOrganization, note: string) =>
    publishEvent(
      world.ctx,
      world.key('kennmarq', 'publish'),
      `{"organization":"${organization.externalId}","type":"mark.completed","data":{"mark_id":"${note}"}}`,
    );

  test('waits for the history before it holds the organization, as a deletion does', async () => {
    const organization = await world.addOrganization('kennmarq');
    const { db } = world.ctx;
    let erasing: Promise<unknown>;
    await db.$transaction(async (tx) => {
      await lockHistory(tx, organization.id);
      erasing = erase({ organization: organization.externalId, contains: 'jane' });
      await eventually(async () => {
        const waiting = await tx.$queryRaw`
          SELECT pid FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid))`;
        expect(waiting).toHaveLength(1);
      });
      await tx.$executeRaw`SELECT FROM organizations WHERE id = ${organization.id} FOR UPDATE NOWAIT`;
    });
    expect(await erasing).toMatchObject({ count: 0 });
  });

  test('waits for the workers when it is asked again after a lost answer', async () => {
    const organization = await world.addOrganization('kennmarq');
    await publishText(organization, 'jane');
    const input = { organization: organization.externalId, contains: 'jane' };
    await finish(await erase(input));
    // This is how a web process that was killed before its answer leaves the operation.
    await world.ctx.db.operation.updateMany({ data: { arrived: null } });

    const askedAt = performance.now();
    expect(await eraseEvents(withLease(300), systemActor, input)).toMatchObject({ count: 0 });
    expect(performance.now() - askedAt).toBeGreaterThan(250);
  });

  test('finds a text as people type it', async () => {
    const organization = await world.addOrganization('kennmarq');
    const written = [
      String.raw`Jos\u00E9 a\/b`,
      'JOSÉ a/b',
      'Jose\u0301 100%',
      String.raw`\ud83d\ude00 say \"hi\" C:\\tmp`,
      String.raw`x\nancy a_c`,
      String.raw`{\"name\":\"Zo\\u00eb\"}`,
    ];
    for (const note of written) await publishText(organization, note);

    const expected = {
      josé: 3,
      ' A/B ': 2,
      '%': 1,
      '1%0': 0,
      a_b: 0,
      'a.c': 0,
      '(': 0,
      '😀': 1,
      'say "hi"': 1,
      'C:\\tmp': 1,
      nancy: 0,
      '00e9': 0,
      Zoë: 1,
      ['é'.repeat(200)]: 0,
    };
    const found: Record<string, number> = {};
    for (const contains of Object.keys(expected)) {
      found[contains] = (
        await erase({ organization: organization.externalId, contains, dry_run: true })
      ).count;
    }
    expect(found).toEqual(expected);
    expect(await refusalOf(erase({ contains: 'José' }))).toMatchObject({ field: 'organization' });
  });

  test('leaves the text nowhere in a pg_dump, and the rest of its batches recoverable', async () => {
    const organization = await world.addOrganization('korzen');
    const single = await world.addEndpoint(organization, { mode: 'event' });
    const batches = await world.addEndpoint(organization, { mode: 'batch' });
    const chat = await world.addEndpoint(organization, { mode: 'batch', format: 'slack' });
    function echo({ receiver }: typeof single, status: number) {
      receiver.respond = ({ body }, response) =>
        void response.writeHead(status).end(`${body}, like jane-doe`);
    }
    echo(single, 200);
    echo(batches, 500);
    echo(chat, 500);

    const event = {
      data: { request_id: 'jane-doe', class: 'bot' },
      idempotency_key: 'for-jane-doe',
      ordering_key: 'jane-doe',
      channels: ['jane-doe'],
    };
    const erased = await world.publish(organization, event);
    const otherEvent = {
      data: { request_id: 'kept', class: 'bot' },
      idempotency_key: 'after-jane-doe',
      ordering_key: 'jane-doe',
    };
    const other = await world.publish(organization, otherEvent);
    await expect(world.publish(organization, { ...event, type: 'unknown' })).rejects.toThrow();
    await world.workThrough([5, ...KORZEN_DELAYS]);
    await finish(await withdraw({ reference: 'jane-doe' }));

    expect(await dump()).toContain('jane-doe');
    const started = await erase({ organization: organization.externalId, contains: 'Jane-Doe' });
    expect(started).toMatchObject({ count: 1, arrived: 1 });
    await finish(started);
    expect(await world.publish(organization, event)).toBe(erased);
    expect(await world.publish(organization, otherEvent)).toBe(other);
    expect(await dump()).not.toMatch(/jane.doe/i);

    expect(await world.call(getEvent, erased)).toMatchObject({
      data: 'null',
      references: [],
      idempotencyKey: null,
    });
    expect(await world.outcomesAt(single, [erased])).toEqual(['delivered']);
    for (const endpoint of [batches, chat]) {
      endpoint.receiver.respond = () => 200;
      await world.call(resumeEndpoint, endpoint.id);
    }
    await world.call(recoverEndpoint, batches.id, {});
    await world.call(resendDelivery, (await world.deliveriesOf(chat))[0].id);
    await world.work(5);
    for (const endpoint of [batches, chat]) {
      expect(
        textsAt(endpoint.receiver)
          .at(-1)
          ?.match(/jane|kept/g),
      ).toEqual(['kept']);
      expect(await world.outcomesAt(endpoint, [erased, other])).toEqual(['withdrawn', 'delivered']);
    }
  });

  test('by reference removes the answers to its deliveries and the notes, and nobody else’s', async () => {
    const { organization, endpoint, receiver } = await world.setUp('kennmarq');
    const neighbour = await world.addOrganization('kennmarq');
    receiver.respond = ({ body }, response) => void response.end(body);
    const [id] = await publishAll(organization, 'jane', 'kept');
    for (const each of [organization, neighbour]) {
      await expect(
        world.publish(each, { type: 'unknown', data: { mark_id: 'jane' } }),
      ).rejects.toThrow();
    }
    await world.work();

    await finish(await erase({ ids: [id] }));
    const answers = (await world.deliveriesOf(endpoint)).map(
      ({ attempts }) => attempts[0].response,
    );
    expect(answers).toEqual([null, expect.stringContaining('kept')]);
    expect(await world.ctx.db.refusedPublish.findMany()).toMatchObject([
      { organization: neighbour.externalId },
    ]);

    expect(await erase({ organization: neighbour.externalId, reference: 'jane' })).toMatchObject({
      count: 0,
    });
    expect(await world.ctx.db.refusedPublish.count()).toBe(0);
  });
});
