// What an installation costs while it has nothing to send.
import { setTimeout as sleep } from 'node:timers/promises';
import { addCustomers } from '../rig/customers';
import { describeSplit, mapValues, medians, whole, type Finding } from '../rig/figures';
import { withBothParts } from '../rig/postbode';
import { sharesOfACore, type Processes } from '../rig/process-usage';
import type { Rig } from '../rig/rig';
import { runSql } from '../rig/sql';

const ENDPOINTS = 10_000;
const ENDPOINTS_EACH = 20;
/** V8 tidies its heap some seconds after the last work, which is no cost of being idle. */
const CALMING_MS = 10_000;
const MEASURE_MS = 12_000;

async function idlePercents(
  rig: Rig,
  url: string,
  processes: Processes,
): Promise<Record<string, number>> {
  await runSql(url, 'VACUUM ANALYZE');
  await rig.settle();
  await sleep(rig.scaled(CALMING_MS));
  const shares = await sharesOfACore(processes, rig.scaled(MEASURE_MS));
  if ((await rig.receiver.tally()).requests > 0) {
    throw new Error('Retries began before the measure had ended. Try a smaller --scale.');
  }
  return mapValues(shares, (share) => 100 * share);
}

function findingOf(measure: string, percents: Record<string, number>): Finding[] {
  return [{ measure, figure: describeSplit(percents, '% of a core', 1) }];
}

export async function measureIdle(rig: Rig): Promise<Finding[]> {
  const half = { count: rig.scaled(ENDPOINTS / ENDPOINTS_EACH / 2), endpointsEach: ENDPOINTS_EACH };
  const percents = await rig.withDatabase(async (url) => {
    await addCustomers(rig, url, { ...half, productId: 'kennmarq' });
    await addCustomers(rig, url, { ...half, productId: 'korzen' });
    return withBothParts(rig, url, ({ processes }) =>
      medians(rig.runs, () => idlePercents(rig, url, processes)),
    );
  });
  return findingOf(`Idle, with ${whole(2 * half.count * ENDPOINTS_EACH)} endpoints`, percents);
}

/** Each endpoint really fails once, and the measure fits in the minute before its retry. */
export async function measureAwaitingRetries(rig: Rig): Promise<Finding[]> {
  const count = rig.scaled(ENDPOINTS);
  async function measureOnce(url: string): Promise<Record<string, number>> {
    await addCustomers(rig, url, { count, queued: count, isFailing: true });
    await rig.settle();
    return withBothParts(rig, url, async ({ processes }) => {
      await rig.receiver.waitForEvents(count);
      return idlePercents(rig, url, processes);
    });
  }
  const percents = await medians(rig.runs, () => rig.withDatabase(measureOnce));
  return findingOf(`Idle, while ${whole(count)} endpoints await a retry`, percents);
}
