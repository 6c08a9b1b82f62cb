import { systemActor } from '@/lib/access/actor';
import { addMs, DAY } from '@/lib/values/time';
import type { Context } from '@/lib/context';
import { getDelivery } from '@/lib/history/deliveries/get-delivery';
import { listDeliveries } from '@/lib/history/deliveries/list-deliveries';
import { getEvent } from '@/lib/history/events/get-event';
import { listEvents } from '@/lib/history/events/list-events';
import { getOverview } from '@/lib/overview/get-overview';
import { search } from '@/lib/history/search/search';
import { getEndpointActivity } from '@/lib/history/get-endpoint-activity';
import { withContext } from '../rig/customers';
import { percentile, type Finding } from '../rig/figures';
import { fillHistory, RARE_TYPE } from '../rig/fill-history';
import type { Rig } from '../rig/rig';

const WARM_UPS = 3;
const RUNS = 60;

type Queries = Record<string, Record<string, () => Promise<unknown>>>;

/** As staff, whose scope is the widest and so the slowest. */
async function queriesOf(ctx: Context): Promise<Queries> {
  const deliveries = (query: object) => () => listDeliveries(ctx, systemActor, query);
  const events = (query: object) => () => listEvents(ctx, systemActor, query);
  const find = (q: string) => () => search(ctx, systemActor, { q });

  const organization = 'history-0';
  const to = addMs(ctx.clock.now(), -10 * DAY).toISOString();
  const [delivery] = (await deliveries({ organization, to })()).items;
  if (!delivery?.eventId) throw new Error('The history is empty.');
  const { id, eventId, endpointId } = delivery;

  return {
    history: {
      'all deliveries': deliveries({}),
      'a page from the middle': deliveries({ cursor: id }),
      'the largest organization': deliveries({ organization }),
      'a small organization': deliveries({ organization: 'history-500' }),
      'an old backlog': deliveries({ status: 'pending' }),
      'a status that none has': deliveries({ status: 'cancelled' }),
      'a rare type': deliveries({ type: RARE_TYPE }),
      'a rare status at a busy endpoint': deliveries({ endpoint: endpointId, status: 'failed' }),
      'common values that never meet': deliveries({
        organization: 'history-2',
        status: 'delivered',
      }),
      'every filter': deliveries({ organization, status: 'delivered', type: 'mark.failed', to }),
      'all events': events({}),
      'events of a rare type': events({ type: RARE_TYPE }),
      'events of a small organization': events({ organization: 'history-500' }),
      'events of a product without any': events({ product: 'korzen' }),
      overview: () => getOverview(ctx, systemActor),
    },
    search: {
      'an event id': find(eventId),
      'a delivery id': find(id),
      'a reference': find('mark_2'),
      'an idempotency key': find('key_10'),
      "an organization's name": find('History 50'),
      'nothing, in quotes': find('"req_unknown"'),
    },
    event: {
      'an event': () => getEvent(ctx, systemActor, eventId),
      'a delivery': () => getDelivery(ctx, systemActor, id),
    },
    chart: {
      'a day': () => getEndpointActivity(ctx, systemActor, endpointId, { range: 'day' }),
      'a month': () => getEndpointActivity(ctx, systemActor, endpointId, { range: 'month' }),
    },
  };
}

async function p95Of(query: () => Promise<unknown>): Promise<number> {
  const durations: number[] = [];
  for (let run = 0; run < WARM_UPS + RUNS; run += 1) {
    const start = performance.now();
    await query();
    durations.push(performance.now() - start);
  }
  return percentile(durations.slice(WARM_UPS), 0.95);
}

/** For each group, the p95 of its slowest query. These are whole service calls. */
async function timeGroups(rig: Rig, ctx: Context, rows: number): Promise<Map<string, number>> {
  await fillHistory(ctx, rows);
  await rig.settle();
  const slowest = new Map<string, number>();
  for (const [group, queries] of Object.entries(await queriesOf(ctx))) {
    for (const [name, query] of Object.entries(queries)) {
      const p95 = await p95Of(query);
      console.error(`  ${rows} rows, ${name}: ${p95.toFixed(1)} ms`);
      slowest.set(group, Math.max(p95, slowest.get(group) ?? 0));
    }
  }
  return slowest;
}

export async function measureQueries(rig: Rig): Promise<Finding[]> {
  const timeAt = (rows: number): Promise<Map<string, number>> =>
    rig.withDatabase((url) => withContext(rig, url, (ctx) => timeGroups(rig, ctx, rows)));
  const small = await timeAt(100_000);
  const large = await timeAt(1_000_000);

  return [...large].map(([group, p95]) => {
    const growth = p95 / (small.get(group) ?? NaN);
    return {
      measure: `The slowest ${group} query at 1,000,000 deliveries`,
      figure: `p95 ${p95.toFixed(0)} ms, ${growth.toFixed(1)} times that at 100,000`,
      target: '100 ms, 2 times',
      isMet: p95 <= 100 && growth <= 2,
    };
  });
}
