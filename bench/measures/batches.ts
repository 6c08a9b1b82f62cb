import { addCustomers, bulkBody, withContext } from '../rig/customers';
import { medians, whole, type Finding } from '../rig/figures';
import { post } from '../rig/load';
import { withBothParts } from '../rig/postbode';
import type { Rig } from '../rig/rig';
import { monotonicMs } from '../rig/sample-events';

const BULKS = 100;
const EVENTS_PER_BULK = 1000;
const CONNECTIONS = 3;

/** From the start of the first publish to the arrival of the last event. */
async function endToEndRate(rig: Rig, url: string): Promise<number> {
  const customers = await withContext(rig, url, (ctx) =>
    addCustomers(rig, ctx, { count: 10, productId: 'korzen' }),
  );
  const bodies = Array.from({ length: BULKS }, () => bulkBody(customers, EVENTS_PER_BULK)).values();
  const total = BULKS * EVENTS_PER_BULK;

  return withBothParts(rig, url, async ({ port }) => {
    async function keepPublishing(): Promise<void> {
      for (const body of bodies) await post(port, customers.token, '/events/bulk', body);
    }
    await rig.settle();
    const start = monotonicMs();
    await Promise.all(Array.from({ length: CONNECTIONS }, keepPublishing));
    const { lastAt } = await rig.receiver.waitUntil(({ events }) => events >= total);
    return (1000 * total) / (lastAt - start);
  });
}

export async function measureBatches(rig: Rig, referenceRate: number): Promise<Finding[]> {
  const { rate } = await medians(rig.runs, async () => ({
    rate: await rig.withDatabase((url) => endToEndRate(rig, url)),
  }));

  return [
    {
      measure: 'Batch mode, from bulk publish to receiver',
      figure: `${whole(rate)} events a second`,
      target: '10,000',
      isMet: rate >= 10_000,
    },
    {
      measure: "  against the faster reference's draining alone",
      figure: `${(rate / referenceRate).toFixed(2)} times`,
      target: '5 times',
      isMet: rate >= 5 * referenceRate,
    },
  ];
}
