// The whole way, from a single publish to a recorded delivery, beside Outpost if one is given.
import type { CustomerOptions } from '../rig/customers';
import {
  describeCost,
  describeLatency,
  describeSplit,
  mapValues,
  times,
  totalOf,
  whole,
  type Cost,
  type Finding,
} from '../rig/figures';
import { flatOut } from '../rig/load';
import { residentMegabytes, startMeter, untilQuiet } from '../rig/process-usage';
import type { Rig } from '../rig/rig';
import { monotonicMs } from '../rig/sample-events';
import { sideBySide, type SideBySide, type Stage } from '../rig/stages';
import { timeArrivals } from './latency';

export const MANY_CUSTOMERS = 3000;
const BURST_EVENTS = 18_000;
const EVENTS_PER_HOST = 3;
const BARE_HANDSHAKES = 400;
const SLOW_ANSWER_MS = 300;
const STEADY_MS = 8000;

type Burst = Record<'rate' | 'handshakes', number>;

/** The rate runs from the first publish to the last arrival. */
async function burst({ receiver }: Rig, { publish }: Stage, events: number): Promise<Burst> {
  await receiver.reset();
  const start = monotonicMs();
  await flatOut(events, publish);
  const { lastAt, handshakes } = await receiver.waitForEvents(events);
  return { rate: (1000 * events) / (lastAt - start), handshakes };
}

function costOfBursts(
  rig: Rig,
  customers: CustomerOptions,
  events: number,
): Promise<SideBySide<Burst & Cost>> {
  return sideBySide(rig, customers, async (stage) => {
    await stage.untilRecorded();
    const post = await rig.timePost();
    const readMeter = startMeter(stage.processes);
    const figures = await burst(rig, stage, events);
    await stage.untilRecorded();
    return { ...figures, post, split: readMeter(events) };
  });
}

function findingsOf<Result>(
  measure: string,
  { postbode, outpost }: SideBySide<Result>,
  describe: (result: Result) => string,
): Finding[] {
  const ours = { measure, figure: describe(postbode) };
  if (outpost === undefined) return [ours];
  return [ours, { measure: '  Outpost', figure: describe(outpost) }];
}

function costFindings(measure: string, bursts: SideBySide<Burst & Cost>): Finding[] {
  const findings = [
    ...findingsOf(measure, bursts, describeCost),
    ...findingsOf('  its rate', bursts, ({ rate }) => `${whole(rate)} a second`),
  ];
  const { postbode, outpost } = bursts;
  if (outpost === undefined) return findings;
  const cost = times(totalOf(postbode.split), totalOf(outpost.split));
  const figure = `${cost} the processor time, ${times(postbode.rate, outpost.rate)} the rate`;
  return [...findings, { measure: '  Postbode against Outpost', figure }];
}

export async function measureEventsAtOneHost(rig: Rig, count: number): Promise<Finding[]> {
  const bursts = await costOfBursts(rig, { count, hosts: 1 }, rig.scaled(BURST_EVENTS));
  return costFindings(`An event, ${whole(count)} customers at one host`, bursts);
}

export async function measureEventsAtOwnHosts(rig: Rig): Promise<Finding[]> {
  const count = rig.scaled(MANY_CUSTOMERS);
  const bursts = await costOfBursts(rig, { count, hosts: count }, EVENTS_PER_HOST * count);
  const { micros } = await rig.timeHandshakes(rig.scaled(BARE_HANDSHAKES));
  const posts = (micros / bursts.postbode.post).toFixed(2);

  return [
    ...costFindings(`An event, ${whole(count)} customers on hosts of their own`, bursts),
    ...findingsOf('  handshakes a host', bursts, (one) => (one.handshakes / count).toFixed(2)),
    {
      measure: '  a bare POST on a new connection',
      figure: `${posts} POSTs (${whole(micros)} µs, ${rig.receiver.curve})`,
    },
  ];
}

/** PostgreSQL is left out, as its processes would each count the memory that they share. */
function memoryOf({ processes }: Stage): Record<string, number> {
  const own = Object.entries(processes).filter(([name]) => name !== 'postgres');
  return mapValues(Object.fromEntries(own), residentMegabytes);
}

export async function measureSlowAnswers(rig: Rig): Promise<Finding[]> {
  const count = rig.scaled(MANY_CUSTOMERS);
  const results = await sideBySide(rig, { count, hosts: 1 }, async (stage) => {
    async function rateAt(delayMs: number, events: number): Promise<number> {
      await rig.receiver.register(stage.endpoints, { delayMs });
      await untilQuiet(stage.processes);
      return (await burst(rig, stage, events)).rate;
    }
    // Each customer has had an event before either rate is taken, so that neither pays for that.
    await rateAt(0, count);
    const atOnce = await rateAt(0, rig.scaled(BURST_EVENTS));
    const slow = await rateAt(SLOW_ANSWER_MS, rig.scaled(BURST_EVENTS));
    await untilQuiet(stage.processes);
    return { atOnce, slow, memory: memoryOf(stage) };
  });

  return [
    ...findingsOf(
      `The rate when ${whole(count)} customers take ${SLOW_ANSWER_MS} ms`,
      results,
      ({ slow, atOnce }) =>
        `${(slow / atOnce).toFixed(2)} of that without delay (${whole(slow)} and ${whole(atOnce)} a second)`,
    ),
    ...findingsOf('Memory after these bursts', results, ({ memory }) =>
      describeSplit(memory, ' MB', 0),
    ),
  ];
}

export async function measureEventLatency(rig: Rig): Promise<Finding[]> {
  const count = rig.scaled(MANY_CUSTOMERS);
  const results = await sideBySide(rig, { count, hosts: 1, isTimed: true }, async (stage) => {
    await untilQuiet(stage.processes);
    const steady = { forMs: STEADY_MS };
    return {
      200: await timeArrivals(rig, stage.publish, { ...steady, perSecond: 200 }),
      500: await timeArrivals(rig, stage.publish, { ...steady, perSecond: 500 }),
    };
  });

  return ([200, 500] as const).flatMap((rate) =>
    findingsOf(
      `Publish to arrival, ${rate} a second over ${whole(count)} customers`,
      results,
      (one) => describeLatency(one[rate]),
    ),
  );
}
