import { fillQueues } from '../references/queues';
import { fillTables } from '../references/tables';
import { addCustomers, withContext, type Customers } from '../rig/customers';
import { medians, whole, type Finding } from '../rig/figures';
import { startHelperProcess } from '../rig/helper-process';
import { publishFlatOut } from '../rig/load';
import { withPart } from '../rig/postbode';
import type { Rig } from '../rig/rig';

const CONNECTIONS = 64;

async function warmRate(rig: Rig, port: number, customers: Customers): Promise<number> {
  await rig.settle();
  await publishFlatOut(port, customers, { connections: CONNECTIONS, seconds: 2 });
  return publishFlatOut(port, customers, { connections: CONNECTIONS, seconds: 6 });
}

async function referenceRate(rig: Rig, databaseUrl: string, customers: Customers): Promise<number> {
  await fillQueues(databaseUrl, await fillTables(databaseUrl, customers, 1));
  const helper = await startHelperProcess('bench/references/publisher-process.ts');
  try {
    return await warmRate(rig, await helper.ask<number>({ databaseUrl }), customers);
  } finally {
    await helper.stop();
  }
}

/** No worker runs, on either side. */
export async function measurePublishing(rig: Rig): Promise<Finding[]> {
  const { postbode, reference } = await rig.withDatabase(async (original) => {
    const customers = await withContext(rig, original, (ctx) =>
      addCustomers(rig, ctx, { count: 10 }),
    );
    return medians(rig.runs, async () => ({
      postbode: await rig.withDatabase(
        (url) => withPart(rig, 'web', url, ({ port }) => warmRate(rig, port, customers)),
        original,
      ),
      reference: await rig.withDatabase((url) => referenceRate(rig, url, customers)),
    }));
  });

  return [
    {
      measure: `Publishing single events from ${CONNECTIONS} connections`,
      figure: `${(postbode / reference).toFixed(2)} times the reference`,
      target: '3 times',
      isMet: postbode >= 3 * reference,
    },
    { measure: '  Postbode', figure: `${whole(postbode)} a second` },
    { measure: '  a transaction per request', figure: `${whole(reference)} a second` },
  ];
}
