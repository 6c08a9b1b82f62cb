import { setTimeout as sleep } from 'node:timers/promises';
import { withConnection } from '@/lib/platform/database/with-connection';
import { addCustomers, withContext } from '../rig/customers';
import { medians, type Finding } from '../rig/figures';
import { withBothParts } from '../rig/postbode';
import { cpuSeconds, parentOf } from '../rig/process-usage';
import type { Rig } from '../rig/rig';

const ORGANIZATIONS = 500;
const ENDPOINTS_EACH = 20;
const WARM_UP_MS = 10_000;
const SECONDS = 15;

const copyEndpoints = `
  WITH copies AS (
    INSERT INTO endpoints (id, organization_id, environment, url_encrypted, url_origin, mode,
                           event_types, header_names, created_at)
    SELECT gen_random_uuid(), organization_id, environment, url_encrypted, url_origin, mode,
           event_types, header_names, created_at
    FROM endpoints, generate_series(2, ${ENDPOINTS_EACH})
    RETURNING id
  ),
  new_lanes AS (INSERT INTO lanes (endpoint_id) SELECT id FROM copies)
  INSERT INTO backlogs (endpoint_id) SELECT id FROM copies`;

async function addIdleEndpoints(rig: Rig, url: string): Promise<void> {
  await withContext(rig, url, async (ctx) => {
    await addCustomers(rig, ctx, { count: ORGANIZATIONS / 2, productId: 'kennmarq' });
    await addCustomers(rig, ctx, { count: ORGANIZATIONS / 2, productId: 'korzen' });
    await ctx.db.$executeRawUnsafe(copyEndpoints);
    await ctx.db.$executeRaw`VACUUM ANALYZE`;
  });
}

function findPostgres({ serverUrl }: Rig): Promise<number> {
  return withConnection(serverUrl, async (client) => {
    const { rows } = await client.query<{ pid: number }>('SELECT pg_backend_pid() AS pid');
    return parentOf(rows[0]?.pid ?? NaN);
  });
}

async function percentOfACore(pid: number): Promise<number> {
  const before = cpuSeconds(pid);
  await sleep(SECONDS * 1000);
  return (100 * (cpuSeconds(pid) - before)) / SECONDS;
}

export async function measureIdle(rig: Rig): Promise<Finding[]> {
  const postgresPid = await findPostgres(rig);
  const { total } = await rig.withDatabase(async (url) => {
    await addIdleEndpoints(rig, url);
    await rig.settle();
    return withBothParts(rig, url, async (webPart, workerPart) => {
      await sleep(WARM_UP_MS);
      return medians(rig.runs, async () => {
        const [web, worker, postgres] = await Promise.all([
          percentOfACore(webPart.pid),
          percentOfACore(workerPart.pid),
          percentOfACore(postgresPid),
        ]);
        return { web, worker, postgres, total: web + worker + postgres };
      });
    });
  });

  return [
    {
      measure: '10,000 idle endpoints: web, worker and PostgreSQL',
      figure: `${total.toFixed(1)}% of a core`,
      target: '3%',
      isMet: total < 3,
    },
  ];
}
