// The worker alone, on deliveries that were queued before it started.
import { fillQueues } from '../references/queues';
import type { Order, SenderName } from '../references/sender-process';
import { fillTables } from '../references/tables';
import { addCustomers, type CustomerOptions, type Customers } from '../rig/customers';
import {
  describeCost,
  inTurns,
  medians,
  times,
  whole,
  type Cost,
  type Finding,
} from '../rig/figures';
import { startHelperProcess } from '../rig/helper-process';
import { withPart } from '../rig/postbode';
import { peakMegabytes, startMeter, untilQuiet } from '../rig/process-usage';
import { arrivalRate } from '../rig/receiver';
import type { Rig } from '../rig/rig';
import { runSql } from '../rig/sql';

const DRAIN = { events: 40_000, seconds: 6 };

type Drained = Record<'rate' | 'megabytes', number>;

function withBacklog<Result>(
  rig: Rig,
  options: CustomerOptions,
  use: (url: string, customers: Customers) => Promise<Result>,
): Promise<Result> {
  return rig.withDatabase(async (url) => {
    const customers = await addCustomers(rig, url, options);
    await runSql(url, 'VACUUM ANALYZE');
    return use(url, customers);
  });
}

function drainRate(rig: Rig, events = DRAIN.events): Promise<number> {
  return arrivalRate(rig.receiver, { ...DRAIN, events: rig.scaled(events) });
}

async function drainWithPostbode(rig: Rig, url: string, events?: number): Promise<Drained> {
  await rig.settle();
  return withPart(rig, 'worker', url, async ({ pid }) => {
    const rate = await drainRate(rig, events);
    return { rate, megabytes: peakMegabytes(pid) };
  });
}

async function drainWith(sender: SenderName, rig: Rig, databaseUrl: string): Promise<number> {
  await rig.settle();
  const helper = await startHelperProcess('bench/references/sender-process.ts', rig.authority);
  try {
    await helper.ask({ sender, databaseUrl, origins: rig.receiver.origins } satisfies Order);
    return await drainRate(rig);
  } finally {
    await helper.stop();
  }
}

function compareDrains(rig: Rig, count: number): Promise<Record<SenderName | 'postbode', number>> {
  const queued = rig.scaled(DRAIN.events);
  return withBacklog(rig, { count, queued }, (ours, customers) =>
    rig.withDatabase(async (theirs) => {
      await fillQueues(theirs, await fillTables(theirs, customers, queued));
      await runSql(theirs, 'VACUUM ANALYZE');
      const reference = (sender: SenderName) => () =>
        rig.withDatabase((url) => drainWith(sender, rig, url), theirs);

      return inTurns(rig.runs, {
        postbode: () =>
          rig.withDatabase(async (url) => (await drainWithPostbode(rig, url)).rate, ours),
        pgBoss: reference('pgBoss'),
        graphileWorker: reference('graphileWorker'),
        pgBossInSets: reference('pgBossInSets'),
        wire: reference('wire'),
      });
    }),
  );
}

export async function measureDrain(rig: Rig, endpoints: number): Promise<Finding[]> {
  const { postbode, ...references } = await compareDrains(rig, endpoints);
  const against = (who: string, rate: number): Finding => ({
    measure: `  against ${who}`,
    figure: `${times(postbode, rate)} its ${whole(rate)} a second`,
  });

  return [
    {
      measure: `Draining a backlog at ${whole(endpoints)} endpoints`,
      figure: `${whole(postbode)} a second`,
    },
    against('a job each on pg-boss', references.pgBoss),
    against('a job each on graphile-worker', references.graphileWorker),
    against('pg-boss in sets', references.pgBossInSets),
    against('the wire limit', references.wire),
  ];
}

/** The count begins after a fifth of the backlog, so that starting up is not in it. */
async function costOfDraining(rig: Rig, url: string, queued: number): Promise<Cost> {
  const post = await rig.timePost();
  await rig.settle();
  return withPart(rig, 'worker', url, async ({ pid }) => {
    const processes = { worker: pid, postgres: rig.postgres.pid };
    const { events: early } = await rig.receiver.waitForEvents(queued / 5);
    const readMeter = startMeter(processes);
    await rig.receiver.waitForEvents(queued);
    await untilQuiet(processes);
    return { post, split: readMeter(queued - early) };
  });
}

export async function measureBacklogCost(rig: Rig): Promise<Finding[]> {
  const queued = rig.scaled(50_000);
  const cost = await withBacklog(rig, { count: 10, queued }, (backlog) =>
    medians(rig.runs, () => rig.withDatabase((url) => costOfDraining(rig, url, queued), backlog)),
  );
  return [{ measure: 'A delivery from a deep backlog', figure: describeCost(cost) }];
}

export async function measureSlowReceiver(rig: Rig): Promise<Finding[]> {
  const events = 10_000;
  const customers = { count: 1, delayMs: 100, queued: rig.scaled(events) };
  const { rate } = await medians(rig.runs, () =>
    withBacklog(rig, customers, (url) => drainWithPostbode(rig, url, events)),
  );
  return [{ measure: 'One endpoint that takes 100 ms', figure: `${whole(rate)} a second` }];
}

export async function measureDeepBacklog(rig: Rig): Promise<Finding[]> {
  const [few, many] = [rig.scaled(100_000), rig.scaled(1_000_000)];
  // It is too large to copy for each run, so it holds enough for the last run to find as many.
  const queued = many + (rig.runs - 1) * rig.scaled(DRAIN.events);
  const { shallow, deep } = await withBacklog(rig, { count: 10, queued: few }, (shallowUrl) =>
    withBacklog(rig, { count: 10, queued }, (deepUrl) =>
      inTurns(rig.runs, {
        shallow: () => rig.withDatabase((url) => drainWithPostbode(rig, url), shallowUrl),
        deep: () => drainWithPostbode(rig, deepUrl),
      }),
    ),
  );
  return [
    {
      measure: `The worker's peak with ${whole(many)} queued`,
      figure: `${whole(deep.megabytes)} MB`,
    },
    {
      measure: `  its rate, against that with ${whole(few)}`,
      figure: times(deep.rate, shallow.rate),
    },
  ];
}
