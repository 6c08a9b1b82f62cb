import { withConnection } from '@/lib/platform/database/with-connection';
import { addCustomers, queueEvents, withContext } from '../rig/customers';
import { medians, whole, type Finding } from '../rig/figures';
import { withPart } from '../rig/postbode';
import { peakMegabytes } from '../rig/process-usage';
import { arrivalRate } from '../rig/receiver';
import type { Rig } from '../rig/rig';
import { DRAIN } from './drain';

type Drained = Record<'rate' | 'megabytes', number>;

async function fill(rig: Rig, url: string, queued: number): Promise<void> {
  await withContext(rig, url, async (ctx) => {
    await queueEvents(ctx, await addCustomers(rig, ctx, { count: 10 }), queued);
  });
  await withConnection(url, (client) => client.query('VACUUM ANALYZE'));
}

async function drainSome(rig: Rig, url: string): Promise<Drained> {
  await rig.settle();
  return withPart(rig, 'worker', url, async ({ pid }) => {
    const rate = await arrivalRate(rig.receiver, DRAIN);
    return { rate, megabytes: peakMegabytes(pid) };
  });
}

export function measureDeepBacklog(rig: Rig): Promise<Finding[]> {
  return rig.withDatabase((shallowUrl) =>
    rig.withDatabase(async (deepUrl) => {
      await fill(rig, shallowUrl, 100_000);
      // Too large to copy for each run, so it holds enough for the last to find a million.
      await fill(rig, deepUrl, 1_000_000 + (rig.runs - 1) * DRAIN.events);

      const { rate, megabytes, shallowRate } = await medians(rig.runs, async () => {
        const shallow = await rig.withDatabase((url) => drainSome(rig, url), shallowUrl);
        return { ...(await drainSome(rig, deepUrl)), shallowRate: shallow.rate };
      });
      return [
        {
          measure: "The worker's memory with 1,000,000 queued",
          figure: `${whole(megabytes)} MB at its peak`,
          target: '300 MB',
          isMet: megabytes <= 300,
        },
        {
          measure: '  its rate, against that with 100,000',
          figure: `${(rate / shallowRate).toFixed(2)} times`,
          target: '0.8 times',
          isMet: rate >= 0.8 * shallowRate,
        },
      ];
    }),
  );
}
