import { systemActor } from '@/lib/domain/actor';
import { addMs, DAY } from '@/lib/domain/time';
import type { Context } from '@/lib/services/context';
import { getDelivery } from '@/lib/services/deliveries/get-delivery';
import { listDeliveries } from '@/lib/services/deliveries/list-deliveries';
import { getEvent } from '@/lib/services/events/get-event';
import { listEvents } from '@/lib/services/events/list-events';
import { getOverview } from '@/lib/services/overview/get-overview';
import { search } from '@/lib/services/search/search';
import { getEndpointActivity } from '@/lib/services/statistics/get-endpoint-activity';
import { fillHistory, RARE_TYPE } from './fill-history';

const WARM_UPS = 3;

export interface QueryTiming {
  group: string;
  name: string;
  medianMs: number;
  p95Ms: number;
}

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

async function time(query: () => Promise<unknown>, runs: number): Promise<number[]> {
  const durations: number[] = [];
  for (let run = 0; run < WARM_UPS + runs; run += 1) {
    const start = performance.now();
    await query();
    durations.push(performance.now() - start);
  }
  return durations.slice(WARM_UPS).sort((a, b) => a - b);
}

/** Times whole service calls on a database that `fillHistory` has filled. */
export async function timeQueries(ctx: Context, runs = 40): Promise<QueryTiming[]> {
  const timings: QueryTiming[] = [];
  for (const [group, queries] of Object.entries(await queriesOf(ctx))) {
    for (const [name, query] of Object.entries(queries)) {
      const durations = await time(query, runs);
      const at = (share: number): number => durations[Math.ceil(share * runs) - 1] ?? NaN;
      timings.push({ group, name, medianMs: at(0.5), p95Ms: at(0.95) });
    }
  }
  return timings;
}

/** Takes a context on a freshly migrated database, with the shipped products and no worker. */
export async function benchmarkQueries(ctx: Context, rows: number): Promise<QueryTiming[]> {
  await fillHistory(ctx, rows);
  return timeQueries(ctx);
}
