// What filters add to publishing, for a customer with as many endpoints as one can have.
import { systemActor } from '@/lib/access/actor';
import { updateEndpoint } from '@/lib/endpoints/update-endpoint';
import { addCustomers, withContext, type Customers } from '../rig/customers';
import { inTurns, times, totalOf, whole, type Finding } from '../rig/figures';
import { accepted, createPost, flatOut } from '../rig/load';
import { withPart } from '../rig/postbode';
import { startMeter, untilQuiet } from '../rig/process-usage';
import type { Rig } from '../rig/rig';

const ENDPOINTS = 20;
/** The large one is mostly a list of small objects, which is the most work for a path. */
const PAYLOADS = [
  { lines: 5, events: 5000 },
  { lines: 2000, events: 500 },
];

type Published = { rate: number; micros: number };

function eventBody({ endpoints }: Customers, lines: number): string {
  const manifest = {
    shop: { id: 's_1', country: 'NL' },
    lines: Array.from({ length: lines }, (_, index) => ({
      sku: `sku-${crypto.randomUUID().slice(-12)}`,
      count: index + 1,
      price: 19.95,
    })),
  };
  const data = { mark_id: 'mark_1', kind: 'picture', bytes: 482_113, manifest };
  return JSON.stringify({ organization: endpoints[0]?.organization, type: 'mark.completed', data });
}

/** Each is another, and every event passes all, so that no filter saves the work of a delivery. */
function filterOf(index: number, extra: object = {}): object {
  return {
    'manifest.shop.id': { $in: ['s_1', `s_${index}_other`] },
    bytes: { $gte: 100 + index },
    $or: [{ kind: 'clip' }, { kind: { $startsWith: 'pic' } }],
    ...extra,
  };
}

function setFilters(rig: Rig, url: string, make: (index: number) => object | null): Promise<void> {
  return withContext(rig, url, async (ctx) => {
    for (const [index, { id }] of (await ctx.db.endpoint.findMany()).entries()) {
      await updateEndpoint(ctx, systemActor, id, { filter: make(index) });
    }
  });
}

function publish(
  rig: Rig,
  url: string,
  token: string,
  body: string,
  events: number,
): Promise<Published> {
  return withPart(rig, 'web', url, async (web) => {
    const post = createPost(web.port, token);
    const publishOne = (): Promise<void> => accepted(post('/events', body));
    const processes = { web: web.pid, postgres: rig.postgres.pid };
    await flatOut(Math.ceil(events / 2), publishOne);
    await rig.settle();

    const readMeter = startMeter(processes);
    const start = performance.now();
    await flatOut(events, publishOne);
    const rate = (1000 * events) / (performance.now() - start);
    await untilQuiet(processes);
    return { rate, micros: totalOf(readMeter(events)) };
  });
}

export function measureFilters(rig: Rig): Promise<Finding[]> {
  return rig.withDatabase(async (original) => {
    const customers = await addCustomers(rig, original, { count: 1, endpointsEach: ENDPOINTS });
    const findings: Finding[] = [];
    for (const { lines, events } of PAYLOADS) {
      const body = eventBody(customers, lines);
      const publishWith = (make: (index: number) => object | null) => (): Promise<Published> =>
        rig.withDatabase(async (url) => {
          await setFilters(rig, url, make);
          return publish(rig, url, customers.token, body, rig.scaled(events));
        }, original);

      const { plain, onFields, onList } = await inTurns(rig.runs, {
        plain: publishWith(() => null),
        onFields: publishWith((index) => filterOf(index)),
        // Only the last line meets it.
        onList: publishWith((index) =>
          filterOf(index, { 'manifest.lines.count': { $gte: lines } }),
        ),
      });
      const against = ({ rate, micros }: Published): string =>
        `${times(rate, plain.rate)} the rate, ${times(micros, plain.micros)} the processor time`;
      findings.push(
        {
          measure: `Publishing ${whole(body.length)} bytes to ${ENDPOINTS} endpoints`,
          figure: `${whole(plain.rate)} a second, ${whole(plain.micros)} µs each`,
        },
        { measure: '  with a filter on three fields at each', figure: against(onFields) },
        { measure: `  and on a list of ${whole(lines)} objects too`, figure: against(onList) },
      );
    }
    return findings;
  });
}
