// The other files do a worker's work by hand. Here a real one must find it by itself.
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { closeContext } from '@/lib/runtime';
import { pauseEndpoint, resumeEndpoint } from '@/lib/endpoints/control-sending';
import { deleteOrganization } from '@/lib/organizations/delete-organization';
import { recoverEndpoint } from '@/lib/operations/recover/recover-endpoint';
import { startWorker } from '@/worker/main';
import { startMailServer } from '../support/mail-server';
import { START } from '../support/world';
import { pipelineWorld } from './fixture';

const world = pipelineWorld();

const eventually = (check) => vi.waitFor(check, { timeout: 40_000, interval: 100 });

async function runWorker(smtpUrl: string | null = null) {
  const ctx = await world.startContext('worker');
  const worker = await startWorker({ ...ctx, config: { ...ctx.config, smtpUrl } });
  onTestFinished(async () => {
    await worker.stop();
    await closeContext(ctx);
  });
}

describe('a worker', () => {
  it('sends batches, retries, summaries and mail when their time has come', async () => {
    const mailServer = await startMailServer();
    onTestFinished(mailServer.stop);
    await runWorker(mailServer.url);
    const { organization, endpoint, receiver } = await world.setUp('korzen', { plan: 'trial' });
    const summary = await world.addEndpoint(organization, { mode: 'summary' });
    receiver.respond = () => (receiver.requests.length === 1 ? 500 : 200);
    await world.publish(organization);
    world.clock.advance(1);
    await eventually(async () => expect(await world.statusOf(endpoint)).toBe('failing'));

    world.clock.advance(30);
    await eventually(async () => expect(await world.statusOf(endpoint)).toBe('active'));

    await world.publishMany(organization, 1000);
    world.clock.advance(900);
    await eventually(() => expect(summary.bodies()).toMatchObject([{ bot: 1001 }]));
    expect((await mailServer.waitForMail(organization.ownerEmail)).text).toContain('1,000');
  });

  it('takes up the recovery and the erasure that were asked for while it was away', async () => {
    const { organization, endpoint } = await world.setUp('korzen');
    await world.call(pauseEndpoint, endpoint.id);
    await world.publishMany(organization, 600);
    await world.call(resumeEndpoint, endpoint.id);
    await world.call(recoverEndpoint, endpoint.id, { from: START.toISOString() });

    const gone = await world.addOrganization('kennmarq');
    await world.publishMany(gone, 2100);
    await world.call(deleteOrganization, gone);
    const eventsLeft = () => world.ctx.db.event.count({ where: { organizationId: gone.id } });
    expect(await eventsLeft()).toBeGreaterThan(0);

    await runWorker();
    await eventually(() => expect(endpoint.bodies()).toHaveLength(6));
    await eventually(async () => expect(await eventsLeft()).toBe(0));
  });
});
