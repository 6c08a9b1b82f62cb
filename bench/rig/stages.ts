// Postbode and Outpost behind one face, so that a measure does the very same to both.
import { setTimeout as sleep } from 'node:timers/promises';
import { addCustomers, nthEvent, placesFor, type CustomerOptions, type Place } from './customers';
import { inTurns, type Figures } from './figures';
import { accepted, createPost, flatOut, type Publish } from './load';
import type { Outpost } from './options';
import { publisherOf, withBothParts } from './postbode';
import { untilQuiet, type Processes } from './process-usage';
import type { Address } from './receiver';
import type { Rig } from './rig';
import { countPending } from './sql';

const WARM_UP = { events: 6000, customers: { count: 10, hosts: 1 } };
/** Outpost writes its history in sets, up to 10 seconds after the attempt. */
const OUTPOST_RECORDS_MS = 10_500;

/** A sender that is running and warm, with the customers that were asked for. */
export interface Stage {
  processes: Processes;
  endpoints: Address[];
  publish: Publish;
  /** Waits until all that has arrived is recorded, and the processes are quiet. */
  untilRecorded(): Promise<void>;
}

type UseStage<Result> = (stage: Stage) => Promise<Result>;

/** Other customers get these, so that the measured ones begin unknown and unconnected. */
async function warmUp(rig: Rig, publish: Publish): Promise<void> {
  const events = rig.scaled(WARM_UP.events);
  await rig.receiver.reset();
  await flatOut(events, publish);
  await rig.receiver.waitForEvents(events);
}

export function withPostbode<Result>(
  rig: Rig,
  options: CustomerOptions,
  use: UseStage<Result>,
): Promise<Result> {
  return rig.withDatabase(async (url) => {
    const others = await addCustomers(rig, url, WARM_UP.customers);
    const customers = await addCustomers(rig, url, options);
    const result = await withBothParts(rig, url, async ({ port, processes }) => {
      await warmUp(rig, publisherOf(port, others));
      await rig.settle();
      const untilRecorded = (): Promise<void> => untilQuiet(processes);
      const publish = publisherOf(port, customers);
      const figures = await use({ ...customers, processes, publish, untilRecorded });
      await untilRecorded();
      return figures;
    });
    if ((await countPending(url)) > 0) throw new Error('Not every delivery was recorded.');
    return result;
  });
}

async function addTenant({ port, key }: Outpost, place: Place): Promise<Place & Address> {
  async function call(method: string, path: string, body: object): Promise<unknown> {
    const tenant = `http://127.0.0.1:${port}/api/v1/tenants/${place.organization}`;
    const headers = { Authorization: `Bearer ${key}`, 'Content-Type': 'application/json' };
    const response = await fetch(tenant + path, { method, headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`Outpost says ${response.status}: ${await response.text()}`);
    return response.json();
  }

  await call('PUT', '', {});
  const destination = { type: 'webhook', topics: ['*'], config: { url: place.url } };
  const made = await call('POST', '/destinations', destination);
  return { ...place, secret: (made as { credentials: { secret: string } }).credentials.secret };
}

async function addTenants(
  rig: Rig,
  outpost: Outpost,
  options: CustomerOptions,
): Promise<Pick<Stage, 'endpoints' | 'publish'>> {
  const places = placesFor(rig, options);
  const endpoints: (Place & Address)[] = [];
  await flatOut(places.length, async (index) => {
    endpoints[index] = await addTenant(outpost, places[index] as Place);
  });
  await rig.receiver.register(endpoints, options);

  const post = createPost(outpost.port, outpost.key);
  function publish(index: number): Promise<void> {
    const { organization, type, data } = nthEvent({ productId: 'kennmarq', endpoints }, index);
    const event = { tenant_id: organization, topic: type, data };
    return accepted(post('/publish', JSON.stringify(event)));
  }
  return { endpoints, publish };
}

async function withOutpost<Result>(
  rig: Rig,
  outpost: Outpost,
  options: CustomerOptions,
  use: UseStage<Result>,
): Promise<Result> {
  const { processes } = outpost;
  async function untilRecorded(): Promise<void> {
    await sleep(OUTPOST_RECORDS_MS);
    await untilQuiet(processes);
  }

  const others = await addTenants(rig, outpost, WARM_UP.customers);
  const tenants = await addTenants(rig, outpost, options);
  await warmUp(rig, others.publish);
  await rig.settle();
  try {
    return await use({ ...tenants, processes, untilRecorded });
  } finally {
    // It goes on running, and must begin the next measure without connections, as Postbode does.
    await untilQuiet(processes);
    await rig.receiver.hangUp();
  }
}

export interface SideBySide<Result> {
  postbode: Result;
  outpost?: Result;
}

/** Measures Postbode, and in turns with it Outpost if one was given. */
export function sideBySide<Result extends Figures>(
  rig: Rig,
  options: CustomerOptions,
  use: UseStage<Result>,
): Promise<SideBySide<Result>> {
  const { outpost, runs } = rig;
  const postbode = (): Promise<Result> => withPostbode(rig, options, use);
  if (outpost === null) return inTurns(runs, { postbode });
  return inTurns(runs, { postbode, outpost: () => withOutpost(rig, outpost, options, use) });
}
