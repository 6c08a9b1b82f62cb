import { addCustomers, queueEvents, withContext } from '../rig/customers';
import { medians, whole, type Finding } from '../rig/figures';
import { withPart } from '../rig/postbode';
import { arrivalRate } from '../rig/receiver';
import type { Rig } from '../rig/rig';

const LIMITS = { events: 10_000, seconds: 8 };

export async function measureSlowReceiver(rig: Rig): Promise<Finding[]> {
  const { rate } = await medians(rig.runs, () =>
    rig.withDatabase(async (url) => {
      await withContext(rig, url, async (ctx) => {
        const customers = await addCustomers(rig, ctx, { count: 1, delayMs: 100 });
        await queueEvents(ctx, customers, LIMITS.events);
      });
      await rig.settle();
      return { rate: await withPart(rig, 'worker', url, () => arrivalRate(rig.receiver, LIMITS)) };
    }),
  );

  return [
    {
      measure: 'One endpoint that takes 100 ms',
      figure: `${whole(rate)} a second`,
      target: '500',
      isMet: rate >= 500,
    },
  ];
}
