import { makeWorkerUtils } from 'graphile-worker';
import { PgBoss } from 'pg-boss';

export const QUEUE = 'deliver';
/** Apart from Postbode's own. */
export const BOSS_SCHEMA = 'reference_boss';

/** Gives each delivery a job, in both queues. */
export async function fillQueues(connectionString: string, deliveryIds: string[]): Promise<void> {
  const boss = new PgBoss({ connectionString, schema: BOSS_SCHEMA, supervise: false });
  await boss.start();
  await boss.createQueue(QUEUE);
  await boss.insert(
    QUEUE,
    deliveryIds.map((id) => ({ data: { id } })),
  );
  await boss.stop();

  const graphile = await makeWorkerUtils({ connectionString });
  await graphile.migrate();
  await graphile.addJobs(deliveryIds.map((id) => ({ identifier: QUEUE, payload: { id } })));
  await graphile.release();
}
