import { describe, expect, it } from 'vitest';
import { closeDueWindows } from '@/lib/delivery/summaries/close-due-windows';
import { engineWorld, eventually, holdRequests } from './fixture';

const world = engineWorld({ products: { kennmarq: { retryDelaysSeconds: [] } } });

const locks = {
  organization: `
    SELECT FROM organizations
    WHERE id = (SELECT organization_id FROM endpoints WHERE id = $1) FOR UPDATE`,
  endpoint: 'SELECT FROM endpoints WHERE id = $1 FOR UPDATE',
  lane: 'SELECT FROM lanes WHERE endpoint_id = $1 FOR UPDATE',
};

/** Resolves once a transaction has waited for a lock, and has stopped waiting. */
async function untilLockIsGivenUp() {
  async function countWaiting() {
    const [{ count }] = await world.ctx.db.$queryRaw<{ count: number }[]>`
      SELECT count(*)::int AS count FROM pg_stat_activity
      WHERE datname = current_database() AND wait_event_type = 'Lock'`;
    return count;
  }
  await eventually(async () => expect(await countWaiting()).toBeGreaterThan(0));
  await eventually(async () => expect(await countWaiting()).toBe(0));
}

describe.each(['organization', 'endpoint', 'lane'] as const)('while one %s is held', (row) => {
  it('all others are sent to and recorded, and its own results are kept till later', async () => {
    const [held, other] = await world.setUpMany(2);
    const answers = holdRequests(held.receiver);
    const { rest, faults } = await world.runScheduler();
    const ownIds = await world.publishMany(held.organization, 2);
    await eventually(() => expect(answers).toHaveLength(2));

    const release = await world.keepOpen(locks[row], [held.endpoint.id]);
    answers[0](200);
    answers[1](500);
    // A last failure needs the organization and the lane, but not the endpoint's own row.
    if (row !== 'endpoint') await untilLockIsGivenUp();
    const otherId = await world.publish(other.organization);
    await eventually(async () => {
      expect(await world.outcomesAt(other.endpoint, [otherId])).toEqual(['delivered']);
    });

    await release();
    await rest();
    const outcomes = await world.outcomesAt(held.endpoint, ownIds);
    expect(outcomes.toSorted()).toEqual(['delivered', 'failed']);
    expect(held.receiver.requests).toHaveLength(2);
    expect(faults).toEqual([]);
  });

  it("all others' batches and summaries are made, and its own follow", async () => {
    const batched = await world.setUpMany(2, 'korzen');
    const summarized = await Promise.all(
      batched.map(({ organization }) => world.addEndpoint(organization, { mode: 'summary' })),
    );
    for (const { organization } of batched) await world.publish(organization);
    const held = row === 'lane' ? batched[0].endpoint : summarized[0];
    const release = await world.keepOpen(locks[row], [held.id]);
    world.clock.advance(15 * 60 + 12);

    await world.runScheduler();
    await closeDueWindows(world.ctx);
    await eventually(() => expect(summarized[1].bodies()).toMatchObject([{ bot: 1 }]));
    await eventually(() => expect(batched[1].endpoint.bodies()).toHaveLength(1));
    expect(held.bodies()).toEqual([]);

    await release();
    await closeDueWindows(world.ctx);
    await eventually(() => expect(summarized[0].bodies()).toMatchObject([{ bot: 1 }]));
    await eventually(() => expect(batched[0].endpoint.bodies()).toHaveLength(1));
  });
});

it.each(['kennmarq', 'korzen'])(
  'ends what an unfinished pause left in %s, past an endpoint whose lane is held',
  async (productId) => {
    const [held, other] = await world.setUpMany(2, productId);
    const heldId = await world.publish(held.organization);
    const otherId = await world.publish(other.organization);
    const pause = { pausedAt: world.clock.now(), pauseReason: 'manual' } as const;
    await world.ctx.db.endpoint.updateMany({ data: pause });
    const release = await world.keepOpen(locks.lane, [held.endpoint.id]);

    world.clock.advance(1);
    const { rest } = await world.runScheduler();
    await rest();
    expect(await world.outcomesAt(other.endpoint, [otherId])).toEqual(['paused']);

    await release();
    world.clock.advance(5);
    await eventually(async () => {
      expect(await world.outcomesAt(held.endpoint, [heldId])).toEqual(['paused']);
    });
    expect([...held.receiver.requests, ...other.receiver.requests]).toEqual([]);
  },
);
