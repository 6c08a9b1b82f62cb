import { describe, expect, it } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { addMs, SECOND } from '@/lib/values/time';
import { getEndpoint } from '@/lib/endpoints/read-endpoints';
import { pauseEndpoint, resumeEndpoint } from '@/lib/endpoints/control-sending';
import { recoverEndpoint } from '@/lib/operations/recover/recover-endpoint';
import { dismissMissed } from '@/lib/recovery/missed';
import { getSetup } from '@/lib/endpoints/setup/get-setup';
import { sharedWorld } from '../support/world';

const world = sharedWorld();

async function failingEndpoint() {
  const organization = await world.addOrganization('korzen');
  const endpoint = await world.addEndpoint(organization);
  endpoint.receiver.respond = () => 500;
  await world.publishMany(organization, 2);
  await world.work(2);
  return { organization, endpoint };
}

describe('the Set-up read', () => {
  it('counts what is queued and waiting, and names the next retry', async () => {
    const { organization } = await failingEndpoint();
    await world.publishMany(organization, 103);

    const { endpoints, planUse } = await getSetup(world.ctx, systemActor, organization);
    expect(endpoints).toMatchObject([{ status: 'failing', unreportedDropped: 3 }]);
    expect(endpoints[0]!.queue).toEqual({
      pending: 1,
      waiting: 100,
      nextRetryAt: addMs(world.clock.now(), 30 * SECOND),
    });
    expect(planUse).toMatchObject({ plan: 'scale', limit: 200_000, used: 102 });
  });

  it('shows what a recovery left for lack of room, until that is dismissed', async () => {
    const organization = await world.addOrganization('korzen', { plan: 'trial' });
    const { id } = await world.addEndpoint(organization);
    const owner = await world.person(organization.ownerEmail);
    await pauseEndpoint(world.ctx, owner, id);
    await world.publishMany(organization, 10);
    await resumeEndpoint(world.ctx, owner, id);
    await world.publishMany(organization, 996);
    await recoverEndpoint(world.ctx, owner, id);
    await world.work();

    const read = async () => (await getSetup(world.ctx, owner, organization)).endpoints[0];
    expect(await read()).toMatchObject({
      missed: { count: 6 },
      recoveries: [{ status: 'finished', done: 4, left: { count: 6 } }],
    });
    await dismissMissed(world.ctx, owner, id);
    expect(await read()).toMatchObject({ missed: null, recoveries: [{ left: null }] });
  });

  it('shows a member only the origin, and a stranger nothing', async () => {
    const organization = await world.addOrganization('korzen');
    const { origin } = await world.addEndpoint(organization);
    const stranger = await world.person((await world.addOrganization('korzen')).ownerEmail);
    const member = { ...stranger, memberships: new Map([[organization.id, 'member' as const]]) };

    expect(await getSetup(world.ctx, member, organization)).toMatchObject({
      endpoints: [{ url: origin }],
      mayManage: false,
      mayRetry: false,
    });
    await expect(getSetup(world.ctx, stranger, organization)).rejects.toMatchObject({
      code: 'not_found',
    });
  });
});

describe('the loss that Resume finds', () => {
  it('starts with the delivery whose failures caused the pause', async () => {
    const { organization, endpoint } = await failingEndpoint();
    await world.publishMany(organization, 103);
    for (const delay of world.ctx.products.get('korzen')!.retryDelaysSeconds) {
      await world.work(delay);
    }
    expect((await getEndpoint(world.ctx, systemActor, endpoint.id)).status).toBe('paused');
    await world.publishMany(organization, 4);

    const { missed } = await resumeEndpoint(world.ctx, systemActor, endpoint.id);
    expect(missed?.count).toBe(109);
    const wanted = { from: missed?.since.toISOString(), dry_run: true };
    expect(await recoverEndpoint(world.ctx, systemActor, endpoint.id, wanted)).toMatchObject({
      count: 109,
      overQuota: 0,
    });
  });

  it('takes in events that waited when the pause began, and still has them after the next', async () => {
    const organization = await world.addOrganization('korzen');
    const { id } = await world.addEndpoint(organization);
    const receivedAt = world.clock.now();
    await world.publish(organization);
    world.clock.advance(0.5);

    await pauseEndpoint(world.ctx, systemActor, id);
    const missed = { count: 1, since: receivedAt };
    expect(await resumeEndpoint(world.ctx, systemActor, id)).toMatchObject({ missed });

    world.clock.advance(60);
    await pauseEndpoint(world.ctx, systemActor, id);
    expect(await resumeEndpoint(world.ctx, systemActor, id)).toMatchObject({ missed });
  });
});
