import { expect, it, onTestFinished, vi } from 'vitest';
import { isReachable } from '@/lib/installation/readiness';
import { isDatabaseOutage } from '@/lib/platform/database/database-outage';
import { createTestDatabase } from '../support/database';
import { startDatabaseProxy } from '../support/database-proxy';
import { freshWorld } from '../support/world';
import { PATIENCE, startSending } from './hosted';

it('ends what a silent failover lost, lets what is only slow finish, and sends again', async () => {
  const database = await createTestDatabase();
  onTestFinished(database.drop);
  const proxy = await startDatabaseProxy(database.url);
  onTestFinished(proxy.close);
  const { ctx, publish, expectToArrive } = await startSending({ databaseUrl: proxy.url });
  await expectToArrive(await publish());

  const stop = new AbortController();
  const onConnect = vi.fn();
  const listening = ctx.listen({ handlers: { news: () => {} }, onConnect }, stop.signal);
  onTestFinished(() => (stop.abort(), listening));
  await expect.poll(() => onConnect, PATIENCE).toHaveBeenCalledTimes(1);

  // Slow work that fills its own pool leaves the connections of events alone.
  const sound = await freshWorld();
  const slow = Promise.all(
    [1, 2, 3, 4].map((n) => sound.ctx.db.$executeRaw`SELECT pg_sleep(${n === 4 ? 0 : 6}::int)`),
  );
  await expect.poll(() => sound.ctx.pools.general.waitingCount).toBe(1);
  expect(await isReachable(sound.ctx)).toBe(true);
  expect(sound.ctx.pools.general.waitingCount).toBe(1);

  const lost = ctx.db.$transaction(async (tx) => {
    proxy.silenceOpenConnections();
    await tx.organization.count();
  });
  await expect(lost).rejects.toSatisfy(isDatabaseOutage);

  await expectToArrive(await vi.waitFor(publish, PATIENCE));
  await expect.poll(() => onConnect, PATIENCE).toHaveBeenCalledTimes(2);
  expect(await isReachable(ctx)).toBe(true);
  expect(await slow).toEqual([1, 1, 1, 1]);
});
