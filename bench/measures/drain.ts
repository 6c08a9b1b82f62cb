import { withConnection } from '@/lib/platform/database/with-connection';
import { fillQueues } from '../references/queues';
import type { Order, SenderName } from '../references/sender-process';
import { fillTables } from '../references/tables';
import { addCustomers, queueEvents, withContext } from '../rig/customers';
import { medians, whole, type Finding } from '../rig/figures';
import { startHelperProcess } from '../rig/helper-process';
import { withPart } from '../rig/postbode';
import { arrivalRate } from '../rig/receiver';
import type { Rig } from '../rig/rig';

export const DRAIN = { events: 40_000, seconds: 10 };

export type DrainRates = Record<SenderName | 'postbode', number>;

/** Lends a database with the same backlog for Postbode and for the references. */
function withBacklog<Result>(
  rig: Rig,
  endpoints: number,
  use: (url: string) => Promise<Result>,
): Promise<Result> {
  return rig.withDatabase(async (url) => {
    await withContext(rig, url, async (ctx) => {
      const customers = await addCustomers(rig, ctx, { count: endpoints });
      await queueEvents(ctx, customers, DRAIN.events);
      await fillQueues(url, await fillTables(url, customers, DRAIN.events));
    });
    await withConnection(url, (client) => client.query('VACUUM ANALYZE'));
    return use(url);
  });
}

export function drainWithPostbode(rig: Rig, backlog: string): Promise<number> {
  return rig.withDatabase(async (url) => {
    await rig.settle();
    return withPart(rig, 'worker', url, () => arrivalRate(rig.receiver, DRAIN));
  }, backlog);
}

function drainWith(sender: SenderName, rig: Rig, backlog: string): Promise<number> {
  return rig.withDatabase(async (databaseUrl) => {
    await rig.settle();
    const helper = await startHelperProcess('bench/references/sender-process.ts');
    try {
      await helper.ask({ sender, databaseUrl, origins: rig.receiver.origins } satisfies Order);
      return await arrivalRate(rig.receiver, DRAIN);
    } finally {
      await helper.stop();
    }
  }, backlog);
}

export function measureDrainRates(rig: Rig, endpoints: number): Promise<DrainRates> {
  return withBacklog(rig, endpoints, (backlog) =>
    medians(rig.runs, async () => ({
      postbode: await drainWithPostbode(rig, backlog),
      pgBoss: await drainWith('pgBoss', rig, backlog),
      graphileWorker: await drainWith('graphileWorker', rig, backlog),
      pgBossInSets: await drainWith('pgBossInSets', rig, backlog),
      wire: await drainWith('wire', rig, backlog),
    })),
  );
}

export function fasterReference({ pgBoss, graphileWorker }: DrainRates): number {
  return Math.max(pgBoss, graphileWorker);
}

export function drainFindings(rates: DrainRates, endpoints: number): Finding[] {
  const ratio = rates.postbode / fasterReference(rates);
  const share = rates.postbode / rates.wire;
  const rate = (who: string, value: number): Finding => ({
    measure: `  ${who}`,
    figure: `${whole(value)} a second`,
  });

  return [
    {
      measure: `Draining a backlog at ${whole(endpoints)} endpoints`,
      figure: `${ratio.toFixed(2)} times the faster reference`,
      target: '3 times',
      isMet: ratio >= 3,
    },
    {
      measure: '  as a share of the wire limit',
      figure: share.toFixed(2),
      ...(endpoints === 10 && { target: '0.6', isMet: share >= 0.6 }),
    },
    rate('Postbode', rates.postbode),
    rate('a job per delivery on pg-boss', rates.pgBoss),
    rate('a job per delivery on graphile-worker', rates.graphileWorker),
    rate('pg-boss, reading and recording in sets', rates.pgBossInSets),
    rate('the wire limit', rates.wire),
  ];
}
