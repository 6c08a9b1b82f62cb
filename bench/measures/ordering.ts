// One ordered endpoint with a backlog, against the same endpoint without order.
import { authenticateKey } from '@/lib/identity/keys/authenticate-key';
import { publishEvents } from '@/lib/publishing/publish-events';
import { addCustomers, nthEvent, withContext, type Customers } from '../rig/customers';
import { inTurns, times, whole, type Finding } from '../rig/figures';
import { withPart } from '../rig/postbode';
import { arrivalRate } from '../rig/receiver';
import type { Rig } from '../rig/rig';
import { runSql } from '../rig/sql';

const BULK_EVENTS = 1000;
const SECONDS = 6;

interface Backlog {
  ordered: boolean;
  keys: number;
  events: number;
  /** How many more wait behind one key, whose first awaits a retry. */
  stuck?: number;
}

function queue(
  rig: Rig,
  url: string,
  customers: Customers,
  { count, keyOf }: { count: number; keyOf: (index: number) => string },
): Promise<void> {
  return withContext(rig, url, async (ctx) => {
    const key = await authenticateKey(ctx, customers.token);
    for (let first = 0; first < count; first += BULK_EVENTS) {
      const events = Array.from({ length: Math.min(BULK_EVENTS, count - first) }, (_, at) => ({
        ...nthEvent(customers, first + at),
        ordering_key: keyOf(first + at),
      }));
      await publishEvents(ctx, key, JSON.stringify({ events }));
    }
  });
}

function drain(rig: Rig, { ordered, keys, events, stuck = 0 }: Backlog): Promise<number> {
  return rig.withDatabase(async (url) => {
    const customers = await addCustomers(rig, url, { count: 1 });
    await runSql(url, `UPDATE endpoints SET ordered = ${ordered}`);
    await queue(rig, url, customers, { count: stuck, keyOf: () => 'stuck' });
    await runSql(
      url,
      `UPDATE pending_deliveries SET line = 'retry', failures = 1, due_at = now() + interval '1 day'
       WHERE order_number = (SELECT min(order_number) FROM pending_deliveries)`,
    );
    await queue(rig, url, customers, { count: events, keyOf: (index) => `key ${index % keys}` });
    await runSql(url, 'VACUUM ANALYZE');

    await rig.settle();
    return withPart(rig, 'worker', url, () =>
      arrivalRate(rig.receiver, { events, seconds: SECONDS }),
    );
  });
}

export async function measureOrdering(rig: Rig): Promise<Finding[]> {
  const usual = { ordered: true, keys: 1000, events: rig.scaled(40_000) };
  const stuck = rig.scaled(100_000);
  const rates = await inTurns(rig.runs, {
    unordered: () => drain(rig, { ...usual, ordered: false }),
    manyKeys: () => drain(rig, usual),
    besideStuck: () => drain(rig, { ...usual, stuck }),
    tenKeys: () => drain(rig, { ...usual, keys: 10, events: rig.scaled(10_000) }),
    oneKey: () => drain(rig, { ...usual, keys: 1, events: rig.scaled(2000) }),
  });

  return [
    {
      measure: `An ordered endpoint with ${whole(usual.keys)} keys`,
      figure: `${whole(rates.manyKeys)} a second`,
    },
    {
      measure: '  against the same without order',
      figure: `${times(rates.manyKeys, rates.unordered)} its ${whole(rates.unordered)} a second`,
    },
    {
      measure: `  its rate with ${whole(stuck)} more behind a stuck key`,
      figure: times(rates.besideStuck, rates.manyKeys),
    },
    { measure: '  with 10 keys', figure: `${whole(rates.tenKeys)} a second` },
    { measure: '  with one key', figure: `${whole(rates.oneKey)} a second` },
  ];
}
