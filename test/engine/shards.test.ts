import { describe, expect, it } from 'vitest';
import type { Context } from '@/lib/context';
import { allShardNumbers, raiseFences, readFences, shardOf } from '@/lib/delivery/store/shards';
import { dumpDatabase, HOUR } from '../pipeline/fixture';
import { engineWorld, eventually, holdRequests, idsSeenBy } from './fixture';

const world = engineWorld({ products: { kennmarq: { retryDelaysSeconds: [] } } });

describe('a scheduler whose shard was taken', () => {
  it.each([200, 500])('writes nothing of an answer of %i, and stops sending', async (status) => {
    const { organization, endpoint, receiver, answerWith } = await world.setUp('kennmarq');
    const answers = holdRequests(receiver);
    const ids = await world.publishMany(organization, 20);
    const { scheduler, rest } = await world.runScheduler();
    await eventually(() => expect(answers).toHaveLength(2));

    const number = shardOf(organization.id);
    await raiseFences(world.ctx.db, [number]);
    const before = await dumpDatabase(world.ctx.db);
    for (const answer of answers) answer(status);
    await rest();

    expect(await dumpDatabase(world.ctx.db)).toEqual(before);
    expect(receiver.requests).toHaveLength(2);
    const held = scheduler.heldShards.map((shard) => shard.number);
    expect(allShardNumbers.filter((other) => !held.includes(other))).toEqual([number]);

    answerWith(200);
    await world.work();
    expect(await world.outcomesAt(endpoint, ids)).toEqual(ids.map(() => 'delivered'));
  });

  it('makes no batch', async () => {
    const { organization, receiver } = await world.setUp('korzen');
    const { scheduler, rest } = await world.runScheduler();
    await world.publishMany(organization, 100);
    await rest();
    await world.publish(organization);
    await rest();

    await raiseFences(world.ctx.db, [shardOf(organization.id)]);
    const before = await dumpDatabase(world.ctx.db);
    world.clock.advance(1);
    await eventually(() => expect(scheduler.heldShards).toHaveLength(allShardNumbers.length - 1));
    expect(await dumpDatabase(world.ctx.db)).toEqual(before);
    expect(receiver.requests).toHaveLength(1);
  });
});

describe('workers', () => {
  async function activeJobIds() {
    const jobs = await world.ctx.db.$queryRaw<{ id: string }[]>`
      SELECT id FROM pgboss.job WHERE name = 'shard' AND state = 'active'`;
    return jobs.map(({ id }) => id);
  }

  async function fencesInOrder() {
    const shards = await readFences(world.ctx.db);
    return shards.sort((first, second) => first.number - second.number).map(({ fence }) => fence);
  }

  /** Each reports at the start of a round, so its second report from now ends a whole one. */
  async function untilBothHaveMadeARound() {
    const { workerPresence } = world.ctx.db;
    await eventually(async () => expect(await workerPresence.count()).toBe(2));
    for (let reports = 0; reports < 2; reports += 1) {
      const last = await workerPresence.findFirstOrThrow({ orderBy: { seenAt: 'desc' } });
      const where = { seenAt: { gt: last.seenAt } };
      await eventually(async () => expect(await workerPresence.count({ where })).toBe(2));
    }
  }

  /** Notes the URLs that a worker takes on. */
  const noting = (urls: Set<string>) => (ctx: Context) => {
    function target(settings) {
      urls.add(settings.url);
      return ctx.sender.target(settings);
    }
    return { ...ctx, sender: { ...ctx.sender, target } };
  };

  it('share the shards evenly, and hand them over without a repeat', async () => {
    const receiver = await world.addReceiver();
    const organizations = [];
    for (const number of allShardNumbers) {
      organizations.push(await world.addOrganization('kennmarq'));
      await world.addEndpoint(organizations[number], { url: `${receiver.origin}/${number}` });
    }
    const ids: string[] = [];
    async function publishToAll() {
      ids.push(...(await Promise.all(organizations.map((one) => world.publish(one)))));
      await eventually(() => expect(receiver.requests.length).toBeGreaterThanOrEqual(ids.length));
    }

    const first = await world.runWorker();
    const answers = holdRequests(receiver);
    await publishToAll();
    const fences = await fencesInOrder();
    const movedCount = async () =>
      (await fencesInOrder()).filter((fence, number) => fence !== fences[number]).length;

    // The first worker has an attempt under way in every shard when the second comes.
    const urlsOfSecond = new Set<string>();
    await world.runWorker(noting(urlsOfSecond));
    await untilBothHaveMadeARound();
    expect(await movedCount()).toBe(0);

    receiver.respond = () => 200;
    for (const answer of answers) answer(200);
    await eventually(async () => expect(await movedCount()).toBe(16));
    await publishToAll();
    expect(urlsOfSecond.size).toBe(16);

    await first.stop();
    await publishToAll();
    expect(urlsOfSecond.size).toBe(32);
    expect(idsSeenBy(receiver).toSorted()).toEqual(ids.toSorted());
  });

  it('renew a job that grows old or was lost, and send on without a repeat', async () => {
    const { organization, receiver } = await world.setUp('kennmarq');
    const answers = holdRequests(receiver);
    await world.runWorker();
    await world.publish(organization);
    await eventually(() => expect(answers).toHaveLength(1));
    const [fences, oldIds] = [await fencesInOrder(), await activeJobIds()];

    await world.ctx.queue.boss.fail('shard', oldIds.slice(0, 16));
    world.clock.advance(HOUR);
    await eventually(async () => {
      expect((await activeJobIds()).filter((id) => !oldIds.includes(id))).toHaveLength(32);
    });

    answers[0](200);
    await eventually(async () => expect(await world.pendingCount()).toBe(0));
    expect(await fencesInOrder()).toEqual(fences);
    expect(receiver.requests).toHaveLength(1);
  });

  it('find their work without news while their listener has no connection', async () => {
    const { organization, receiver } = await world.setUp('kennmarq');
    await world.runWorker((ctx) => ({ ...ctx, listen: async () => {} }));
    for (const count of [1, 2]) {
      await world.publish(organization);
      await eventually(() => expect(receiver.requests).toHaveLength(count));
    }
  });
});
