// Each action on many events of one customer, beside the live traffic of others.
import { setTimeout as sleep } from 'node:timers/promises';
import { systemActor } from '@/lib/access';
import type { Context } from '@/lib/context';
import { pauseEndpoint, resumeEndpoint, updateEndpoint } from '@/lib/endpoints';
import {
  eraseEvents,
  getOperation,
  recoverEndpoint,
  replayEndpoint,
  withdrawEvents,
  type Started,
} from '@/lib/operations';
import { addCustomers, queueEvents, withContext } from '../rig/customers';
import { describeLatency, medians, whole, type Finding, type Latency } from '../rig/figures';
import { endDeliveries } from '../rig/fill-history';
import { publisherOf, withBothParts } from '../rig/postbode';
import type { Rig } from '../rig/rig';
import { runSql } from '../rig/sql';
import { timeArrivals, timeArrivalsUntil, WARM_UP_MS } from './latency';

const EVENTS = 100_000;
const PER_SECOND = 200;

interface Target {
  ctx: Context;
  id: string;
  organization: string;
}

interface Action {
  /** Brings the events, which `publish` makes, into the state that calls for the action. */
  prepare(target: Target, publish: () => Promise<void>): Promise<void>;
  start(target: Target): Promise<Started>;
}

/** A rate limit keeps them in the queue until the action comes. */
const leaveQueued: Action['prepare'] = async ({ ctx, id }, publish) => {
  await updateEndpoint(ctx, systemActor, id, { rate_limit_per_minute: 60 });
  await publish();
};

const actions: Record<string, Action> = {
  Recover: {
    async prepare({ ctx, id }, publish) {
      await pauseEndpoint(ctx, systemActor, id);
      await publish();
      await resumeEndpoint(ctx, systemActor, id);
    },
    start: ({ ctx, id }) => recoverEndpoint(ctx, systemActor, id),
  },
  Replay: {
    async prepare({ ctx }, publish) {
      await publish();
      await endDeliveries(ctx.config.databaseUrl);
    },
    start: ({ ctx, id, organization }) => replayEndpoint(ctx, systemActor, id, { organization }),
  },
  Withdraw: {
    prepare: leaveQueued,
    start: ({ ctx, organization }) => withdrawEvents(ctx, systemActor, { organization }),
  },
  Erase: {
    prepare: leaveQueued,
    start: ({ ctx, organization }) => eraseEvents(ctx, systemActor, { organization }),
  },
};

type Timing = Record<'answered' | 'finished', number>;

/** In seconds from the call. */
async function timeAction(action: Action, target: Target, events: number): Promise<Timing> {
  const start = performance.now();
  const { count, operationId } = await action.start(target);
  const answered = (performance.now() - start) / 1000;
  if (count !== events) throw new Error(`It took ${count} of ${events} events.`);

  const read = () => getOperation(target.ctx, systemActor, operationId ?? '');
  while ((await read()).status === 'running') await sleep(200);
  return { answered, finished: (performance.now() - start) / 1000 };
}

async function actUnderTraffic(rig: Rig, url: string, action: Action): Promise<Latency & Timing> {
  const events = rig.scaled(EVENTS);
  const large = await addCustomers(rig, url, { count: 1, hosts: 1, isApart: true });

  return withContext(rig, url, async (ctx) => {
    const endpoint = await ctx.db.endpoint.findFirstOrThrow({ include: { organization: true } });
    const target = { ctx, id: endpoint.id, organization: endpoint.organization.externalId };
    await action.prepare(target, () => queueEvents(ctx, large, events));
    await runSql(url, 'VACUUM ANALYZE');
    const others = await addCustomers(rig, url, { count: 10, isTimed: true });
    await rig.settle();

    return withBothParts(rig, url, async ({ port }) => {
      const publish = publisherOf(port, others);
      await timeArrivals(rig, publish, { perSecond: PER_SECOND, forMs: WARM_UP_MS });
      let timing = { answered: NaN, finished: NaN };
      const latency = await timeArrivalsUntil(rig, publish, PER_SECOND, async () => {
        timing = await timeAction(action, target, events);
      });
      return { ...timing, ...latency };
    });
  });
}

export async function measureOperations(rig: Rig): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const [name, action] of Object.entries(actions)) {
    const { answered, finished, ...latency } = await medians(rig.runs, () =>
      rig.withDatabase((url) => actUnderTraffic(rig, url, action)),
    );
    findings.push(
      {
        measure: `${name} of ${whole(rig.scaled(EVENTS))} events`,
        figure: `answered after ${answered.toFixed(1)} s, finished after ${finished.toFixed(1)} s`,
      },
      { measure: '  publish to arrival of others meanwhile', figure: describeLatency(latency) },
    );
  }
  return findings;
}
