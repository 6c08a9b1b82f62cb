import { expect, onTestFinished, test } from 'vitest';
import { waitForDatabase } from '@/cli/life-cycle';
import { sharedWorld } from '../support/world';

const world = sharedWorld();

function startWaiting() {
  const stopping = new AbortController();
  onTestFinished(() => stopping.abort());
  return waitForDatabase(world.ctx, stopping.signal);
}

test('a start stops with the cause when the database refuses a statement', async () => {
  const { db } = world.ctx;
  await db.$executeRaw`ALTER TABLE organizations RENAME plan TO tariff`;
  try {
    await expect(startWaiting()).rejects.toThrow(/cannot be used: .*"plan" does not exist/s);
  } finally {
    await db.$executeRaw`ALTER TABLE organizations RENAME tariff TO plan`;
  }
});

test('a start waits for a table that is still to come, as during a restore', async () => {
  const { db } = world.ctx;
  await db.$executeRaw`ALTER TABLE api_keys RENAME TO later`;
  const waiting = startWaiting();
  await expect.poll(() => world.logLines.join()).toContain('Waiting for the database');
  await db.$executeRaw`ALTER TABLE later RENAME TO api_keys`;
  expect(await waiting).toBe(true);
});
