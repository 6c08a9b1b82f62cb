// How long events take from publish to arrival, alone and beside difficult neighbours.
import { setTimeout as sleep } from 'node:timers/promises';
import { addCustomers, type CustomerOptions } from '../rig/customers';
import {
  describeLatency,
  inTurns,
  latencyOf,
  medians,
  whole,
  type Finding,
  type Latency,
} from '../rig/figures';
import { publishSteadily, type Publish } from '../rig/load';
import { publisherOf, publishInBulk, withBothParts } from '../rig/postbode';
import { untilQuiet } from '../rig/process-usage';
import type { Rig } from '../rig/rig';
import { monotonicMs } from '../rig/sample-events';
import { withPostbode } from '../rig/stages';

export const WARM_UP_MS = 2000;
/** With the warm-up, long enough for hanging requests to time out and make way for others. */
const MEASURE_MS = 10_000;
/** Long enough for the first requests to be made, to time out, and for the next to be made. */
const HANGING_MS = 25_000;
const SECOND_BURST = { events: 60, answerMs: 1500, pauseMs: 5000 };

/** From just before each publish request to the event's arrival, until `end` settles. */
export async function timeArrivalsUntil(
  { receiver }: Rig,
  publish: Publish,
  perSecond: number,
  end: () => Promise<unknown>,
): Promise<Latency> {
  await receiver.reset();
  const sent = await publishSteadily(publish, perSecond, end());
  await receiver.waitUntil(({ timed }) => timed >= sent);
  return latencyOf((await receiver.tally()).latenciesMs);
}

export function timeArrivals(
  rig: Rig,
  publish: Publish,
  { perSecond, forMs }: { perSecond: number; forMs: number },
): Promise<Latency> {
  return timeArrivalsUntil(rig, publish, perSecond, () => sleep(rig.scaled(forMs)));
}

function latencyBeside(rig: Rig, neighbours: CustomerOptions | null): Promise<Latency> {
  return rig.withDatabase(async (url) => {
    if (neighbours !== null) await addCustomers(rig, url, neighbours);
    const customers = await addCustomers(rig, url, { count: 10, isTimed: true });
    await rig.settle();
    return withBothParts(rig, url, async ({ port }) => {
      const publish = publisherOf(port, customers);
      await timeArrivals(rig, publish, { perSecond: 200, forMs: WARM_UP_MS });
      return timeArrivals(rig, publish, { perSecond: 200, forMs: MEASURE_MS });
    });
  });
}

export async function measureLatency(rig: Rig): Promise<Finding[]> {
  const hanging = { count: rig.scaled(200), delayMs: null, queued: rig.scaled(10_000) };
  const backlog = { count: 1, queued: rig.scaled(100_000) };
  const latencies = await inTurns<string, Latency>(rig.runs, {
    'Publish to arrival, 200 a second over 10 customers': () => latencyBeside(rig, null),
    [`  beside ${hanging.count} hanging endpoints`]: () => latencyBeside(rig, hanging),
    [`  beside one endpoint with ${whole(backlog.queued)} queued`]: () =>
      latencyBeside(rig, backlog),
  });
  return Object.entries(latencies).map(([measure, latency]) => ({
    measure,
    figure: describeLatency(latency),
  }));
}

interface HangingScene {
  /** Publishes for a healthy endpoint that has had one event, and for one that has had none. */
  toKnown: Publish;
  toNew: Publish;
  /** Publishes this many events for each of the endpoints that hang. */
  toHanging(each: number): Promise<void>;
}

/** Each hanging endpoint is new, and on a host of its own. */
function withHanging<Result>(
  rig: Rig,
  count: number,
  use: (scene: HangingScene) => Promise<Result>,
): Promise<Result> {
  return rig.withDatabase(async (url) => {
    const hanging = await addCustomers(rig, url, { count, hosts: count, delayMs: null });
    const healthy = { count: 1, isApart: true, isTimed: true };
    const known = await addCustomers(rig, url, { ...healthy, hosts: 1 });
    const fresh = await addCustomers(rig, url, { ...healthy, hosts: 2 });
    await rig.settle();

    return withBothParts(rig, url, async ({ port, processes }) => {
      const toKnown = publisherOf(port, known);
      await timeArrivals(rig, toKnown, { perSecond: 200, forMs: WARM_UP_MS });
      await untilQuiet(processes);
      return use({
        toKnown,
        toNew: publisherOf(port, fresh),
        toHanging: (each) => publishInBulk(port, hanging, each * count),
      });
    });
  });
}

export async function measureFirstDelivery(rig: Rig): Promise<Finding[]> {
  const count = rig.scaled(800);
  const { first, bare } = await inTurns(rig.runs, {
    first: () =>
      withHanging(rig, count, async ({ toHanging, toNew }) => {
        await rig.receiver.reset();
        await toHanging(1);
        const start = monotonicMs();
        await toNew(0);
        return (await rig.receiver.waitForEvents(1)).lastAt - start;
      }),
    bare: async () => (await rig.timeHandshakes(count)).elapsedMs,
  });
  return [
    {
      measure: `A first delivery, behind ${count} new endpoints that hang`,
      figure: `${whole(first)} ms; ${count} bare handshakes take ${whole(bare)} ms`,
    },
  ];
}

export async function measureBesideHanging(rig: Rig): Promise<Finding[]> {
  const count = rig.scaled(2500);
  const latency = await medians(rig.runs, () =>
    withHanging(rig, count, async ({ toHanging, toKnown }) => {
      await toHanging(4);
      return timeArrivals(rig, toKnown, { perSecond: 10, forMs: HANGING_MS });
    }),
  );
  const measure = `A healthy endpoint beside ${whole(count)} that hang`;
  return [{ measure, figure: describeLatency(latency) }];
}

export async function measureSecondBurst(rig: Rig): Promise<Finding[]> {
  const { events, answerMs, pauseMs } = SECOND_BURST;
  const customers = { count: 1, hosts: 1, isApart: true, delayMs: answerMs };
  const { first, second } = await medians(rig.runs, () =>
    withPostbode(rig, customers, async ({ publish }) => {
      async function timeBurst(): Promise<number> {
        await rig.receiver.reset();
        const start = monotonicMs();
        await Promise.all(Array.from({ length: events }, (_, index) => publish(index)));
        const { lastAt } = await rig.receiver.waitForEvents(events);
        await sleep(answerMs);
        return lastAt - start;
      }
      const firstMs = await timeBurst();
      await sleep(pauseMs);
      return { first: firstMs, second: await timeBurst() };
    }),
  );
  return [
    {
      measure: `A second burst of ${events} to a receiver that takes ${answerMs / 1000} s`,
      figure: `the last is sent after ${whole(second)} ms; in the first burst, ${whole(first)} ms`,
    },
  ];
}
