// Reading and pruning a large history.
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
import { pruneHistory } from '@/lib/retention/prune-history';
import { addCustomers, queueEvents, withContext } from '../rig/customers';
import { percentile, times, whole, type Finding } from '../rig/figures';
import { fillHistory, RARE_TYPE, SPAN_MS } from '../rig/fill-history';
import type { Rig } from '../rig/rig';
import { countEvents, runSql } from '../rig/sql';
import { effortOf, type Effort } from './pruning';
import { getTraffic } from '@/lib/overview/get-traffic';
import { listFailures } from '@/lib/overview/list-failures';

const WARM_UPS = 3;
const RUNS = 60;
/** As Kennmarq, whose history this is, has it. */
const RETENTION_MS = 30 * DAY;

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
      'events that failed long ago': events({ outcome: 'failed' }),
      'events in an old backlog': events({ outcome: 'pending' }),
      'events with an outcome that none has': events({ outcome: 'over_quota' }),
      'events that failed at a busy endpoint': events({ outcome: 'failed', endpoint: endpointId }),
      'events that were delivered': events({ outcome: 'delivered' }),
      'a search that is cut short': events({ outcome: 'not_subscribed' }),
      overview: () => getOverview(ctx, systemActor),
    },
    traffic: {
      'an hour': () => getTraffic(ctx, systemActor, { range: 'hour' }),
      'a month': () => getTraffic(ctx, systemActor, { range: 'month' }),
      'the attempts of a cause': () =>
        listFailures(ctx, systemActor, { range: 'month', cause: 'status', status: 500 }),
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

async function p95Of(query: () => Promise<unknown>, runs: number): Promise<number> {
  const durations: number[] = [];
  for (let run = 0; run < WARM_UPS + runs; run += 1) {
    const start = performance.now();
    await query();
    durations.push(performance.now() - start);
  }
  return percentile(durations.slice(WARM_UPS), 0.95);
}

interface Slowest {
  name: string;
  p95: number;
}

/** For each group, its slowest query. These are whole service calls. */
async function timeGroups(rig: Rig, ctx: Context, rows: number): Promise<Map<string, Slowest>> {
  await fillHistory(ctx, rows);
  await rig.settle();
  const slowest = new Map<string, Slowest>();
  for (const [group, queries] of Object.entries(await queriesOf(ctx))) {
    for (const [name, query] of Object.entries(queries)) {
      const p95 = await p95Of(query, rig.scaled(RUNS));
      console.error(`  ${whole(rows)} deliveries, ${name}: ${p95.toFixed(1)} ms`);
      if (p95 > (slowest.get(group)?.p95 ?? 0)) slowest.set(group, { name, p95 });
    }
  }
  return slowest;
}

/** Prunes the oldest day of the history, and publishes as many events in bulk beside the rest. */
async function pruneADay(rig: Rig, url: string): Promise<Finding[]> {
  const clock = { now: (): Date => addMs(new Date(), RETENTION_MS - SPAN_MS + DAY) };
  const before = await countEvents(url);
  await rig.settle();
  const pruning = await withContext(rig, url, (ctx) => effortOf(url, () => pruneHistory(ctx)), {
    clock,
  });
  const vacuum = await effortOf(url, () => runSql(url, 'VACUUM'));
  const events = before - (await countEvents(url));

  const customers = await addCustomers(rig, url, { count: 10 });
  await rig.settle();
  const publishing = await withContext(rig, url, (ctx) =>
    effortOf(url, () => queueEvents(ctx, customers, events)),
  );

  const describe = (effort: Effort): string =>
    `${whole(events / effort.seconds)} a second, ${whole(effort.logBytes / events)} bytes of log each`;
  return [
    { measure: `Pruning ${whole(events)} of ${whole(before)} events`, figure: describe(pruning) },
    { measure: '  the vacuum after it', figure: describe(vacuum) },
    { measure: '  publishing as many in bulk', figure: describe(publishing) },
  ];
}

/** Times the queries and then pruning, on a history with this many deliveries. */
export async function measureHistory(rig: Rig, deliveries: number): Promise<Finding[]> {
  const [few, many] = [rig.scaled(100_000), rig.scaled(deliveries)];
  const timeAt = (url: string, rows: number): Promise<Map<string, Slowest>> =>
    withContext(rig, url, (ctx) => timeGroups(rig, ctx, rows));
  const small = await rig.withDatabase((url) => timeAt(url, few));

  return rig.withDatabase(async (url) => {
    const queries = [...(await timeAt(url, many))].map(([group, { name, p95 }]) => {
      const growth = times(p95, small.get(group)?.p95 ?? NaN);
      return {
        measure: `The slowest ${group} query at ${whole(many)} deliveries`,
        figure: `p95 ${whole(p95)} ms (${name}), ${growth} that at ${whole(few)}`,
      };
    });
    return [...queries, ...(await pruneADay(rig, url))];
  });
}
