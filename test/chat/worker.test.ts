import { expect, onTestFinished, test } from 'vitest';
import { systemActor } from '@/lib/access/actor';
import { createEndpoint } from '@/lib/endpoints/create-endpoint';
import { getEndpoint } from '@/lib/endpoints/read-endpoints';
import { startWorker } from '@/worker/main';
import { startChatServer } from '../support/chat-servers';
import { freshWorld } from '../support/world';

test('a real worker, on the real clock, waits out a 429 and then keeps the pace', async () => {
  const world = await freshWorld({ role: 'worker' });
  world.clock.now = () => new Date();
  const channel = await startChatServer('slack', world.clock);
  onTestFinished(channel.close);
  world.allowedOrigins.add(channel.origin);

  const organization = await world.addOrganization('kennmarq');
  const input = { url: channel.url, format: 'slack' };
  const { id } = await createEndpoint(world.ctx, systemActor, organization, input);
  const { respond } = channel;
  channel.respond = (_request, response) => {
    channel.respond = respond;
    response.writeHead(429, { 'Retry-After': 3 }).end();
  };

  const worker = await startWorker(world.ctx);
  onTestFinished(worker.stop);
  const startedAt = Date.now();
  await world.publishMany(organization, 3);
  await expect.poll(() => channel.posts, { timeout: 45_000 }).toHaveLength(3);

  expect(Date.now() - startedAt).toBeGreaterThanOrEqual(3000 + 2 * 1200);
  expect(await getEndpoint(world.ctx, systemActor, id)).toMatchObject({ status: 'active' });
});
