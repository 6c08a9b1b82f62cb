import { expect, it, onTestFinished, vi } from 'vitest';
import { endDeliveries, fillHistory } from '@/bench/rig/fill-history';
import { closeContext } from '@/lib/runtime';
import { startWorker } from '@/worker/main';
import { freshWorld } from '../support/world';

const ROWS = process.env.POSTBODE_FAULTS === 'full' ? 1_000_000 : 25_000;
const LARGEST_STEP = 10_000;
const watchedTables = ['events', 'ended_deliveries', 'stored_attempts', 'pgboss.job_common'];

/** Notes how many rows each statement deletes. */
async function watchDeletions(db) {
  await db.$executeRawUnsafe('CREATE TABLE deletions (source text, rows int)');
  await db.$executeRawUnsafe(`
    CREATE FUNCTION note_deletion() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
      INSERT INTO public.deletions SELECT TG_TABLE_NAME, count(*) FROM gone;
      RETURN NULL;
    END $$`);
  for (const table of watchedTables) {
    await db.$executeRawUnsafe(`
      CREATE TRIGGER watch AFTER DELETE ON ${table} REFERENCING OLD TABLE AS gone
      FOR EACH STATEMENT EXECUTE FUNCTION note_deletion()`);
  }
}

it(`prunes ${ROWS} old deliveries and as many finished jobs in small steps`, async () => {
  const world = await freshWorld({ start: new Date() });
  const { db } = world.ctx;
  await fillHistory(world.ctx, ROWS);
  await endDeliveries(world.ctx.config.databaseUrl);
  // These have a failed attempt behind them, and their success is the second.
  await db.$executeRaw`
    UPDATE ended_deliveries SET attempt_count = 2
    WHERE status = 'delivered' AND id IN (SELECT delivery_id FROM stored_attempts)`;
  const attempts = await db.storedAttempt.count();
  expect(attempts).toBeGreaterThan(0);
  await db.$executeRaw`
    INSERT INTO pgboss.job (name, state, completed_on, deletion_seconds)
    SELECT 'mail', 'completed', now() - interval '1 hour', 60 FROM generate_series(1, ${ROWS}::int)`;
  await watchDeletions(db);
  world.clock.advance(31 * 24 * 3600);

  const workerContext = await world.startContext('worker');
  const worker = await startWorker(workerContext);
  onTestFinished(() => worker.stop().then(() => closeContext(workerContext)));
  await workerContext.queue.boss.send('prune');

  const readDeletions = () => db.$queryRaw<{ source: string; total: number; largest: number }[]>`
    SELECT source, sum(rows)::int AS total, max(rows) AS largest FROM deletions GROUP BY source`;
  await vi.waitUntil(
    async () => {
      const emptied = (await readDeletions()).filter(
        ({ source, total }) => total >= (source === 'stored_attempts' ? attempts : ROWS),
      );
      return emptied.length === watchedTables.length;
    },
    { timeout: ROWS / 2 + 90_000, interval: 500 },
  );

  for (const { largest } of await readDeletions()) {
    expect(largest).toBeLessThanOrEqual(LARGEST_STEP);
  }
  expect([await db.event.count(), await db.delivery.count()]).toEqual([0, 0]);
}, 1_200_000);
