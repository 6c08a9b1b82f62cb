// Events that come in singly with no worker running, and in bulk with one.
import { fillQueues } from '../references/queues';
import { fillTables } from '../references/tables';
import { addCustomers, bulkBody, type Customers } from '../rig/customers';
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
import { accepted, CONNECTIONS, createPost, flatOut } from '../rig/load';
import { publisherOf, publishInBulk, withBothParts, withPart, type Part } from '../rig/postbode';
import { startMeter, untilQuiet } from '../rig/process-usage';
import type { Rig } from '../rig/rig';
import { monotonicMs } from '../rig/sample-events';
import { MANY_CUSTOMERS } from './events';

const SINGLES = { warmUp: 6000, events: 15_000 };
const SPREAD_ROUNDS = 3;
const BATCHES = { bulks: 100, bulkSize: 1000, connections: 3 };

type Published = Cost & { rate: number };

async function publishSingly(rig: Rig, web: Part, customers: Customers): Promise<Published> {
  const publish = publisherOf(web.port, customers);
  const processes = { web: web.pid, postgres: rig.postgres.pid };
  const events = rig.scaled(SINGLES.events);
  await flatOut(rig.scaled(SINGLES.warmUp), publish);
  await rig.settle();

  const post = await rig.timePost();
  const readMeter = startMeter(processes);
  const start = performance.now();
  await flatOut(events, publish);
  const rate = (1000 * events) / (performance.now() - start);
  await untilQuiet(processes);
  return { rate, post, split: readMeter(events) };
}

async function publishToReference(rig: Rig, url: string, customers: Customers): Promise<Published> {
  await fillQueues(url, await fillTables(url, customers, 1));
  const helper = await startHelperProcess('bench/references/publisher-process.ts', rig.authority);
  try {
    const port = await helper.ask<number>({ databaseUrl: url });
    return await publishSingly(rig, { port, pid: helper.pid }, customers);
  } finally {
    await helper.stop();
  }
}

export async function measurePublishing(rig: Rig): Promise<Finding[]> {
  const { postbode, reference } = await rig.withDatabase(async (original) => {
    const customers = await addCustomers(rig, original, { count: 10 });
    const publishToPostbode = (url: string): Promise<Published> =>
      withPart(rig, 'web', url, (web) => publishSingly(rig, web, customers));
    return inTurns(rig.runs, {
      postbode: () => rig.withDatabase(publishToPostbode, original),
      reference: () => rig.withDatabase((url) => publishToReference(rig, url, customers)),
    });
  });

  return [
    { measure: 'A single publish', figure: describeCost(postbode) },
    {
      measure: `  its rate from ${CONNECTIONS} connections`,
      figure: `${whole(postbode.rate)} a second`,
    },
    {
      measure: '  against a transaction for each request',
      figure: `${times(postbode.rate, reference.rate)} its ${whole(reference.rate)} a second`,
    },
  ];
}

/** Each round goes to customers who have had nothing before. The first only warms up. */
async function costOfSpreading(rig: Rig, url: string, count: number): Promise<Cost> {
  const rounds: Customers[] = [];
  for (let round = 0; round <= SPREAD_ROUNDS; round += 1) {
    rounds.push(await addCustomers(rig, url, { count, hosts: 1 }));
  }
  const post = await rig.timePost();
  await rig.settle();

  return withBothParts(rig, url, async ({ port, processes }) => {
    async function deliverTo(groups: Customers[]): Promise<void> {
      for (const customers of groups) {
        await rig.receiver.reset();
        await publishInBulk(port, customers, count);
        await rig.receiver.waitForEvents(count);
        await untilQuiet(processes);
      }
    }
    await deliverTo(rounds.slice(0, 1));
    const readMeter = startMeter(processes);
    await deliverTo(rounds.slice(1));
    return { post, split: readMeter(SPREAD_ROUNDS * count) };
  });
}

export async function measureSpreadBulk(rig: Rig): Promise<Finding[]> {
  const count = rig.scaled(MANY_CUSTOMERS);
  const cost = await medians(rig.runs, () =>
    rig.withDatabase((url) => costOfSpreading(rig, url, count)),
  );
  const measure = `A delivery, one each for ${whole(count)} customers in bulk`;
  return [{ measure, figure: describeCost(cost) }];
}

/** From the start of the first publish to the arrival of the last event. */
async function batchRate(rig: Rig, url: string): Promise<{ rate: number }> {
  const { bulkSize, connections } = BATCHES;
  const bulks = rig.scaled(BATCHES.bulks);
  const customers = await addCustomers(rig, url, { count: 10, productId: 'korzen' });
  const bodies = Array.from({ length: bulks }, () => Buffer.from(bulkBody(customers, 0, bulkSize)));

  return withBothParts(rig, url, async ({ port }) => {
    const post = createPost(port, customers.token);
    await rig.settle();
    const start = monotonicMs();
    await flatOut(
      bulks,
      (index) => accepted(post('/events/bulk', bodies[index] ?? '')),
      connections,
    );
    const { lastAt, events } = await rig.receiver.waitForEvents(bulks * bulkSize);
    return { rate: (1000 * events) / (lastAt - start) };
  });
}

export async function measureBatches(rig: Rig): Promise<Finding[]> {
  const { rate } = await medians(rig.runs, () => rig.withDatabase((url) => batchRate(rig, url)));
  const measure = 'Batch mode, from bulk publish to receiver';
  return [{ measure, figure: `${whole(rate)} events a second` }];
}
