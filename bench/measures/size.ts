// The disk that events take, and the memory that the worst loads take.
import { setTimeout as sleep } from 'node:timers/promises';
import { addCustomers, bulkBody, type CustomerOptions } from '../rig/customers';
import { medians, whole, type Finding } from '../rig/figures';
import { createPost } from '../rig/load';
import { publishInBulk, withBothParts, withPart } from '../rig/postbode';
import { peakMegabytes, untilQuiet } from '../rig/process-usage';
import type { Rig } from '../rig/rig';
import { diskBytes } from '../rig/sql';

const DISK = { eventsPerWave: 2000, firstWaves: 3, waves: 5 };
/** Long enough for the first requests to time out, and for others to take their place. */
const HANGING_MS = 13_000;
/** With what surrounds their data, 1,000 of these come to just under 8 MiB. */
const LARGE_BULK = { events: 1000, bytes: 8300 };

function diskPerEvent(rig: Rig, options: Omit<CustomerOptions, 'count'>): Promise<number> {
  const events = rig.scaled(DISK.eventsPerWave);
  return rig.withDatabase(async (url) => {
    const customers = await addCustomers(rig, url, { ...options, count: 10 });
    return withBothParts(rig, url, async ({ port, processes }) => {
      async function bytesAfter(waves: number): Promise<number> {
        let bytes = 0;
        for (let wave = 0; wave < waves; wave += 1) {
          await rig.receiver.reset();
          await publishInBulk(port, customers, events, { bulkSize: 100 });
          await rig.receiver.waitForEvents(events * (options.endpointsEach ?? 1));
          await untilQuiet(processes);
          bytes = await diskBytes(url);
        }
        return bytes;
      }
      // The first waves give the queue's tables the pages that all later ones use again.
      const before = await bytesAfter(DISK.firstWaves);
      return ((await bytesAfter(DISK.waves)) - before) / (DISK.waves * events);
    });
  });
}

export async function measureDisk(rig: Rig): Promise<Finding[]> {
  const bytes = await medians(rig.runs, async () => ({
    'one endpoint': await diskPerEvent(rig, {}),
    'five endpoints': await diskPerEvent(rig, { endpointsEach: 5 }),
    'batch mode': await diskPerEvent(rig, { productId: 'korzen' }),
  }));
  return Object.entries(bytes).map(([name, size]) => ({
    measure: `Disk for an event, ${name}`,
    figure: `${whole(size)} bytes`,
  }));
}

export async function measureHangingMemory(rig: Rig): Promise<Finding[]> {
  const count = rig.scaled(1000);
  const hanging = { count, delayMs: null, queued: 2 * count, eventBytes: 255 * 1024 };
  async function measureOnce(url: string): Promise<Record<'megabytes' | 'requests', number>> {
    await addCustomers(rig, url, hanging);
    await rig.settle();
    return withPart(rig, 'worker', url, async ({ pid }) => {
      await rig.receiver.waitUntil(({ requests }) => requests > 0);
      await sleep(rig.scaled(HANGING_MS));
      return { megabytes: peakMegabytes(pid), requests: (await rig.receiver.tally()).requests };
    });
  }

  const { megabytes, requests } = await medians(rig.runs, () => rig.withDatabase(measureOnce));
  return [
    {
      measure: `The worker's peak, ${whole(count)} hanging with 255 KiB events`,
      figure: `${whole(megabytes)} MB, after ${whole(requests)} requests`,
    },
  ];
}

export async function measureBulkMemory(rig: Rig): Promise<Finding[]> {
  const bulks = rig.scaled(64);
  async function measureOnce(url: string): Promise<Record<'megabytes' | 'stored', number>> {
    const customers = await addCustomers(rig, url, { count: 10 });
    const body = Buffer.from(bulkBody(customers, 0, LARGE_BULK.events, LARGE_BULK.bytes));
    return withPart(rig, 'web', url, async ({ port, pid }) => {
      const post = createPost(port, customers.token);
      // A server that refuses a request may close its connection before the body is sent.
      const answers = await Promise.allSettled(
        Array.from({ length: bulks }, () => post('/events/bulk', body)),
      );
      const stored = answers.filter((one) => one.status === 'fulfilled' && one.value === 200);
      if (stored.length === 0) throw new Error('No bulk was stored.');
      return { megabytes: peakMegabytes(pid), stored: stored.length };
    });
  }

  const { megabytes, stored } = await medians(rig.runs, () => rig.withDatabase(measureOnce));
  return [
    {
      measure: `The web process's peak under ${bulks} bulks of 8 MiB`,
      figure: `${whole(megabytes)} MB; it stored ${stored} and refused ${bulks - stored}`,
    },
  ];
}
