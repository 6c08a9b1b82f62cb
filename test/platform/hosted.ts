import { expect, onTestFinished } from 'vitest';
import type { Config } from '@/lib/config';
import { startWorker } from '@/worker/main';
import { freshWorld } from '../support/world';

export const PATIENCE = { timeout: 30_000 };

/** A real worker and one endpoint, on the real clock and on the database that `config` names. */
export async function startSending(config: Partial<Config>) {
  const world = await freshWorld({ role: 'worker', config });
  world.clock.now = () => new Date();
  const organization = await world.addOrganization('kennmarq');
  const endpoint = await world.addEndpoint(organization);
  const worker = await startWorker(world.ctx);
  onTestFinished(() => worker.stop());

  const publish = () => world.publish(organization);
  const arrived = () => endpoint.receiver.requests.map((request) => request.body.toString());

  async function expectToArrive(id: string) {
    await expect.poll(() => arrived().join(), PATIENCE).toContain(id);
  }

  return { ...world, publish, arrived, expectToArrive };
}
