import { describe, expect, it } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { pauseEndpoint, resumeEndpoint } from '@/lib/endpoints/control-sending';
import { sendTest } from '@/lib/endpoints/send-test';
import { updateEndpoint } from '@/lib/endpoints/update-endpoint';
import { advanceOperation } from '@/lib/operations/advance-operation';
import { recoverEndpoint } from '@/lib/operations/recover/recover-endpoint';
import { search } from '@/lib/history/search/search';
import { START } from '../support/world';
import { HOUR, KORZEN_DELAYS, pipelineWorld, tally } from './fixture';

const plans = new Map([
  ['small', 5],
  ['large', 10_000],
]);
const world = pipelineWorld({ products: { korzen: { plans } } });

const referencesIn = (bodies) =>
  bodies.flatMap(({ decisions = [] }) => decisions.map((item) => item.request_id));

function recover(endpoint, input = {}, actor = systemActor) {
  return recoverEndpoint(world.ctx, actor, endpoint.id, { from: START.toISOString(), ...input });
}

/** Publishes during a pause, and resumes. */
async function miss({ organization, endpoint }, count: number) {
  await world.call(pauseEndpoint, endpoint.id);
  const ids = await world.publishMany(organization, count);
  await world.call(resumeEndpoint, endpoint.id);
  return ids;
}

/** One step of the running recovery, as by a worker that then dies. */
async function takeOneStep(ctx = world.ctx) {
  const { id } = await ctx.db.operation.findFirstOrThrow({ where: { status: 'running' } });
  await advanceOperation(ctx, id);
}

describe('Recover', () => {
  it('sends an event that search has found as paused, once the endpoint is resumed', async () => {
    const { organization, endpoint } = await world.setUp('kennmarq');
    const { pausedAt } = await world.call(pauseEndpoint, endpoint.id);
    world.clock.advance(60);
    const id = await world.publish(organization, { data: { mark_id: 'mark_7' } });

    const { hits } = await world.call(search, { q: 'mark_7' });
    expect(hits.events.items).toMatchObject([
      { id, outcomes: [{ outcome: 'paused', since: pausedAt }] },
    ]);
    for (const input of [{}, { dry_run: true }]) {
      await expect(recover(endpoint, input)).rejects.toMatchObject({ code: 'endpoint_paused' });
    }

    await world.call(resumeEndpoint, endpoint.id);
    await recover(endpoint);
    await world.work();
    expect(endpoint.bodies()).toMatchObject([{ id, livemode: true, created: 1803902460 }]);
    expect(await world.outcomesAt(endpoint, [id])).toEqual(['delivered']);
  });

  it('counts first, then mends a whole outage, with each event in one delivery', async () => {
    const { organization, endpoint, receiver, answerWith } = await world.setUp('korzen');
    answerWith(500);
    const ids = await world.publishMany(organization, 3);
    await world.work(1);
    await world.call(sendTest, endpoint.id);
    ids.push(...(await world.publishMany(organization, 110)));
    await world.workThrough(KORZEN_DELAYS);
    ids.push(...(await world.publishMany(organization, 7)));
    expect(tally(await world.outcomesAt(endpoint, ids))).toEqual({
      failed: 3,
      paused: 107,
      backlog_full: 10,
    });

    answerWith(200);
    await world.call(resumeEndpoint, endpoint.id);
    const [failedBatch] = receiver.requests.splice(0);
    expect(await recover(endpoint, { dry_run: true })).toMatchObject({ count: 120, overQuota: 0 });
    await world.work();
    expect(receiver.requests).toEqual([]);

    expect(await recover(endpoint)).toMatchObject({ count: 120 });
    await world.work();
    expect(tally(await world.outcomesAt(endpoint, ids))).toEqual({ delivered: 120 });
    expect(referencesIn(endpoint.bodies())).toHaveLength(120);
    expect(receiver.requests.some(({ body }) => body.equals(failedBatch.body))).toBe(true);
    expect(tally(endpoint.bodies().map(({ dropped }) => dropped))).toEqual({ 0: 2, 10: 1 });
  });

  it('sends nothing twice when it is asked at once, under way and afterwards', async () => {
    const made = await world.setUp('korzen');
    await miss(made, 600);

    const together = await Promise.all([recover(made.endpoint), recover(made.endpoint)]);
    expect(together.map(({ count }) => count).sort()).toEqual([0, 600]);
    await takeOneStep();
    expect(await recover(made.endpoint)).toMatchObject({ count: 0 });
    await world.work();
    expect(await recover(made.endpoint)).toMatchObject({ count: 0 });
    await world.work();

    const references = referencesIn(made.endpoint.bodies());
    expect([references.length, new Set(references).size]).toEqual([600, 600]);
  });

  it('goes on where it was after a restart, and shows its progress', async () => {
    const made = await world.setUp('korzen');
    const ids = await miss(made, 700);
    await recover(made.endpoint);
    await takeOneStep(await world.anotherProcess());

    const progress = () => world.ctx.db.operation.findFirstOrThrow();
    expect(await progress()).toMatchObject({ status: 'running', total: 700, done: 500 });
    await world.work();
    expect(await progress()).toMatchObject({ status: 'finished', done: 700 });
    expect(tally(await world.outcomesAt(made.endpoint, ids))).toEqual({ delivered: 700 });
    expect(referencesIn(made.endpoint.bodies())).toHaveLength(700);
  });

  it('is ended by a pause, so that Resume replays nothing', async () => {
    const made = await world.setUp('korzen');
    await miss(made, 600);
    await recover(made.endpoint);
    await takeOneStep();
    await miss(made, 0);
    await world.work();
    expect(made.receiver.requests).toHaveLength(0);

    expect(await recover(made.endpoint)).toMatchObject({ count: 600 });
    await world.work();
    expect(new Set(referencesIn(made.endpoint.bodies())).size).toBe(600);
  });

  it.each([
    ['kennmarq', 20],
    ['korzen', 400],
  ])('of %s gives way to a new event', async (productId, missed) => {
    // One request a second, so that the order of sending is the order of arrival.
    const made = await world.setUp(productId, { rate_limit_per_minute: 60 });
    await miss(made, missed);
    await recover(made.endpoint);
    await world.work();

    const id = await world.publish(made.organization);
    await world.workThrough([1, 1]);
    expect(made.receiver.requests).toHaveLength(3);
    expect(await world.outcomesAt(made.endpoint, [id])).toEqual(['delivered']);
  });

  it('goes by the time of receipt, with `from` included and `to` not', async () => {
    const { organization, endpoint } = await world.setUp('kennmarq');
    await world.call(pauseEndpoint, endpoint.id);
    const ids = [];
    for (const time of ['12:09:59.999', '12:10:00', '12:19:59.999', '12:20:00']) {
      world.clock.set(`2027-03-01T${time}Z`);
      ids.push(await world.publish(organization, { at: '2027-03-01T12:10:00Z' }));
    }
    await world.call(resumeEndpoint, endpoint.id);

    const [from, to] = ['2027-03-01T13:10:00+01:00', '2027-03-01T12:20:00Z'];
    expect(await recover(endpoint, { from, to })).toMatchObject({ count: 2 });
    await world.work();
    expect(await world.outcomesAt(endpoint, ids)).toEqual([
      'paused',
      'delivered',
      'delivered',
      'paused',
    ]);
    await expect(recover(endpoint, { from: to, to: from })).rejects.toMatchObject({
      details: { field: 'to' },
    });
  });

  it("goes by a delivery's making, not its end", async () => {
    const made = await world.setUp('kennmarq');
    await world.publish(made.organization);
    world.clock.advance(HOUR);
    await miss(made, 0);

    const countFrom = async (from) => (await recover(made.endpoint, { from, dry_run: true })).count;
    expect(await countFrom('2027-03-01T12:00:00.001Z')).toBe(0);
    expect(await countFrom('2027-03-01T12:00:00Z')).toBe(1);
  });

  it('sends a cancelled summary, and counts paused events in the open window', async () => {
    const made = await world.setUp('korzen', { plan: 'small', mode: 'summary' });
    await world.publishMany(made.organization, 2);
    world.clock.advance(60);
    const ids = await miss(made, 8);

    const owner = await world.person(made.organization.ownerEmail);
    expect(await recover(made.endpoint, {}, owner)).toMatchObject({ count: 9, overQuota: 0 });
    await world.workThrough([0, 900]);

    expect(made.endpoint.bodies().map(({ bot }) => bot)).toEqual([2, 8]);
    expect(tally(await world.outcomesAt(made.endpoint, ids))).toEqual({ summarized: 8 });
  });

  it("sends in the endpoint's present mode", async () => {
    const made = await world.setUp('korzen', { mode: 'summary' });
    await miss(made, 3);
    await world.call(updateEndpoint, made.endpoint.id, { mode: 'batch' });
    await recover(made.endpoint);
    await world.work();

    expect(referencesIn(made.endpoint.bodies())).toHaveLength(3);
  });
});

describe("Recover and the plan's limit", () => {
  async function missedOnSmallPlan() {
    const made = await world.setUp('korzen', { plan: 'small' });
    const ids = await miss(made, 8);
    const owner = await world.person(made.organization.ownerEmail);
    const outcomes = async () => tally(await world.outcomesAt(made.endpoint, ids));
    return { ...made, owner, outcomes };
  }

  it("uses this hour's quota for an owner, and leaves what does not fit as it was", async () => {
    const { organization, endpoint, owner, outcomes } = await missedOnSmallPlan();
    await world.publishMany(organization, 2);
    expect(await recover(endpoint, {}, owner)).toMatchObject({ count: 3, overQuota: 5 });
    await world.work(1);
    expect(await outcomes()).toEqual({ delivered: 3, paused: 5 });
    const next = await world.publish(organization);
    expect(await world.outcomesAt(endpoint, [next])).toEqual(['over_quota']);

    world.clock.advance(HOUR);
    expect(await recover(endpoint, {}, owner)).toMatchObject({ count: 5, overQuota: 1 });
    await world.work();
    expect(await outcomes()).toEqual({ delivered: 8 });
  });

  it.each([
    ['an operator', () => systemActor],
    ['an admin key', () => world.key('korzen')],
  ])('uses none for %s', async (_, actor) => {
    const { organization, endpoint, outcomes } = await missedOnSmallPlan();
    expect(await recover(endpoint, {}, actor())).toMatchObject({ count: 8, overQuota: 0 });
    await world.work();

    expect(await outcomes()).toEqual({ delivered: 8 });
    const next = await world.publishMany(organization, 5);
    expect(tally(await world.outcomesAt(endpoint, next))).toEqual({ waiting: 5 });
  });

  it("lets an operator send what an owner's recovery under way will have to leave", async () => {
    const { endpoint, owner, outcomes } = await missedOnSmallPlan();
    expect(await recover(endpoint, {}, owner)).toMatchObject({ count: 5, overQuota: 3 });
    expect(await recover(endpoint, {}, owner)).toMatchObject({ count: 0, overQuota: 3 });
    expect(await recover(endpoint)).toMatchObject({ count: 3, overQuota: 0 });
    await world.work();

    expect(await outcomes()).toEqual({ delivered: 8 });
  });
});
