import { describe, expect, test } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { sendTest } from '@/lib/endpoints/send-test';
import { putOrganization } from '@/lib/organizations/put-organization';
import { getFirstSteps } from '@/lib/overview/get-first-steps';
import { getOverview } from '@/lib/overview/get-overview';
import { getEndpointActivity, getEndpointReport } from '@/lib/history/get-endpoint-activity';
import { recoverEndpoint } from '@/lib/operations/recover/recover-endpoint';
import { resendDelivery } from '@/lib/recovery/resend-delivery';
import { freshWorld, sharedWorld, START } from '../support/world';
import * as stories from './stories';
import { getTraffic } from '@/lib/overview/get-traffic';
import { listFailures } from '@/lib/overview/list-failures';
import { pruneRecords } from '@/lib/retention/prune-records';
import { createAlertEndpoint } from '@/lib/alerts';

describe('the overview', () => {
  test('lists what is failing, paused and at its limit, until that is over', async () => {
    const world = await freshWorld();
    const overview = () => getOverview(world.ctx, systemActor);
    await stories.deliveredInBatch(world);
    const paused = await stories.paused(world);
    const full = await stories.overQuota(world);
    const { pending: failing } = await stories.failing(world);

    expect(await overview()).toMatchObject({
      organizations: 4,
      failing: { items: [{ id: failing.endpoint.id, since: failing.time, lastStatus: 502 }] },
      paused: { items: [{ id: paused.endpoint.id, since: paused.time, pausedByHand: true }] },
      atLimit: { items: [{ externalId: full.organization.externalId, used: 1000, dropped: 1 }] },
      queue: { oldestDueSeconds: 0, unsentMails: 1 },
    });

    await putOrganization(world.ctx, systemActor, full.organization, { name: 'Big', plan: 'pro' });
    failing.endpoint.receiver.respond = () => 200;
    await world.work(30);
    expect(await overview()).toMatchObject({ failing: { total: 0 }, atLimit: { total: 0 } });
  });

  test('charts traffic and delay, and leads from each cause to its attempts', async () => {
    const world = await freshWorld();
    const traffic = (range: string) => getTraffic(world.ctx, systemActor, { range });
    const failures = (query: object) => listFailures(world.ctx, systemActor, query);
    const onCall = await world.addReceiver();
    await createAlertEndpoint(world.ctx, world.key('korzen'), { url: `${onCall.origin}/alerts` });
    // Its batch fails twice with 503, and arrives 92 seconds after its events.
    await stories.deliveredInBatch(world);
    const { organization, endpoint } = await stories.customer(world, 'kennmarq');
    await world.publishMany(organization, 9);
    await world.work(3);
    endpoint.receiver.respond = () => 500;
    await sendTest(world.ctx, systemActor, endpoint.id, {});
    await world.publishMany(organization, 51);
    await world.work();

    expect(onCall.requests, 'alerts, which are no traffic').not.toEqual([]);
    const { total, bars, failures: groups } = await traffic('hour');
    expect(total).toMatchObject({ attempts: 63, delivered: 10, retried: 53, successRate: 10 / 63 });
    expect(bars.slice(-2)).toMatchObject([
      { from: START, delivered: 0, retried: 2, medianDelayMs: null },
      { delivered: 10, retried: 51 },
    ]);
    // The time that an answer takes is real, and may be as long as the product's time-out.
    expect(total.medianDelayMs).toSatisfy((ms) => ms > 2600 && ms < 15_000);
    expect(total.p95DelayMs).toSatisfy((ms) => ms > 80_000 && ms < 110_000);
    expect(groups).toEqual([
      { cause: 'status', status: 500, attempts: 51, endpoints: 1 },
      { cause: 'status', status: 503, attempts: 2, endpoints: 0 },
    ]);

    const page = await failures({ cause: 'status', status: '500' });
    const rest = await failures({ cause: 'status', status: '500', cursor: page.nextCursor });
    const ids = [...page.items, ...rest.items].map(({ deliveryId }) => deliveryId);
    expect([ids.length, new Set(ids).size, rest.nextCursor]).toEqual([51, 51, null]);
    expect((await failures({ cause: 'status', status: '503' })).items).toMatchObject([
      { number: 2, delivery: { status: 'delivered' } },
      { number: 1 },
    ]);
    expect((await failures({ cause: 'timeout' })).items).toEqual([]);

    await pruneRecords(world.ctx);
    expect((await traffic('hour')).bars).toEqual(bars);
    world.clock.advance(4 * 3600);
    await pruneRecords(world.ctx);
    expect(await traffic('day')).toMatchObject({ total, failures: groups });
    expect((await traffic('hour')).total.attempts).toBe(0);
    world.clock.advance(32 * 24 * 3600);
    await pruneRecords(world.ctx);
    expect(await world.ctx.db.trafficCount.count()).toBe(0);
  });

  test('shows the delay that grows while no worker runs', async () => {
    const world = await freshWorld();
    const { organization } = await stories.customer(world, 'kennmarq');
    await world.publish(organization);
    world.clock.advance(75);

    const { queue } = await getOverview(world.ctx, systemActor);
    expect(queue).toMatchObject({ oldestDueSeconds: 75, workersAlive: 0, workerSeenAt: null });
    expect(await getFirstSteps(world.ctx, systemActor)).toMatchObject({ hasEndpoint: true });

    await world.work();
    expect((await getOverview(world.ctx, systemActor)).queue.oldestDueSeconds).toBe(0);
    expect(await getFirstSteps(world.ctx, systemActor)).toBeNull();
  });
});

describe("an endpoint's activity", () => {
  const world = sharedWorld();
  const activityOf = ({ endpoint }, range?: string) =>
    getEndpointActivity(world.ctx, systemActor, endpoint.id, { range });

  test('counts attempts in their hour, and no tests', async () => {
    const story = await stories.deliveredInBatch(world);
    await sendTest(world.ctx, systemActor, story.endpoint.id, {});
    world.clock.advance(3600);
    await world.publish(story.organization);
    await world.work(2);

    const { total, bars } = await activityOf(story);
    expect(total).toMatchObject({ attempts: 4, delivered: 2, retried: 2, successRate: 0.5 });
    expect(total.slowestMs).toBeGreaterThanOrEqual(total.averageMs!);
    expect(bars).toHaveLength(24);
    expect(bars.slice(-3)).toMatchObject([
      { attempts: 0, successRate: null, averageMs: null },
      { from: START, delivered: 1, retried: 2 },
      { delivered: 1, retried: 0 },
    ]);
  });

  test('counts dropped events by reason', async () => {
    const overQuota = await activityOf(await stories.overQuota(world));
    expect(overQuota.total).toMatchObject({ delivered: 10, overQuota: 1, backlogFull: 0 });
    const backlogFull = await activityOf((await stories.failing(world)).backlogFull);
    expect(backlogFull.total).toMatchObject({ retried: 1, overQuota: 0, backlogFull: 1 });
  });

  const reportOf = ({ endpoint }) => getEndpointReport(world.ctx, systemActor, endpoint.id);

  test('no longer counts a failed delivery once it was resent, and never a failed test', async () => {
    const story = await stories.failed(world);
    const { latest } = await reportOf(story);
    await sendTest(world.ctx, systemActor, story.endpoint.id, {});
    expect((await reportOf(story)).unsent.failed).toBe(1);

    story.endpoint.receiver.respond = () => 200;
    await resendDelivery(world.ctx, systemActor, latest[0].id);
    await world.work();
    expect((await reportOf(story)).unsent.failed).toBe(0);
  });

  test('no longer counts a dropped event once it was recovered', async () => {
    const story = await stories.overQuota(world);
    expect((await reportOf(story)).unsent.dropped).toBe(1);

    await recoverEndpoint(world.ctx, systemActor, story.endpoint.id, { from: START.toISOString() });
    await world.work(2);
    expect(await reportOf(story)).toMatchObject({
      unsent: { dropped: 0 },
      total: { overQuota: 1 },
    });
  });

  test('takes an unknown range for the default', async () => {
    expect((await activityOf(await stories.customer(world, 'korzen'), 'zz')).range).toBe('day');
  });

  test('counts a delivery as failed once, at its last attempt', async () => {
    const story = await stories.failed(world);
    expect((await activityOf(story, 'week')).total).toMatchObject({ retried: 7, failed: 1 });
    expect((await activityOf(story, 'day')).total).toMatchObject({ retried: 0, failed: 1 });
  });
});
