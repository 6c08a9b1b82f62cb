// Fills a database through Postbode's own services.
import { randomUUID } from 'node:crypto';
import { readSettings } from '@/lib/config';
import { systemActor } from '@/lib/access/actor';
import { closeContext, createContext, type Replacements } from '@/lib/runtime';
import type { Context } from '@/lib/context';
import { createEndpoint } from '@/lib/endpoints/create-endpoint';
import { authenticateKey } from '@/lib/identity/keys/authenticate-key';
import { createKey } from '@/lib/identity/keys/create-key';
import { putOrganization } from '@/lib/organizations/put-organization';
import { publishEvents } from '@/lib/publishing/publish-events';
import type { Rig } from './rig';
import { sampleEvent, type ProductId, type SampleEvent } from './sample-events';

export const SECRET = 'the secret of an installation in a benchmark';
const BULK_SIZE = 1000;
const plans = { kennmarq: 'standard', korzen: 'scale' };

/** Organizations with one endpoint each, in their product's first mode. */
export interface Customers {
  productId: ProductId;
  token: string;
  endpoints: { organization: string; url: string; secret: string }[];
}

export interface CustomerOptions {
  count: number;
  productId?: ProductId;
  /** How long their receiver takes. Null never answers. */
  delayMs?: number | null;
  isTimed?: boolean;
}

export async function withContext<Result>(
  rig: Rig,
  databaseUrl: string,
  use: (ctx: Context) => Promise<Result>,
  replacements?: Replacements,
): Promise<Result> {
  const allowedOrigins = new Set(rig.receiver.origins);
  const config = { ...readSettings({}), databaseUrl, secret: SECRET, allowedOrigins };
  const ctx = createContext(config, 'cli', replacements);
  await ctx.queue.boss.start();
  try {
    return await use(ctx);
  } finally {
    await closeContext(ctx);
  }
}

export async function addCustomers(
  { receiver }: Rig,
  ctx: Context,
  { count, productId = 'kennmarq', delayMs = 0, isTimed = false }: CustomerOptions,
): Promise<Customers> {
  const endpoints: Customers['endpoints'] = [];
  for (let index = 0; index < count; index += 1) {
    const organization = randomUUID().slice(0, 13);
    const ref = { productId, externalId: organization };
    await putOrganization(ctx, systemActor, ref, { name: organization, plan: plans[productId] });
    const url = `${receiver.origins[index % receiver.origins.length]}/${organization}`;
    const { secret } = await createEndpoint(ctx, systemActor, ref, { url });
    endpoints.push({ organization, url, secret });
  }

  await receiver.register(
    endpoints.map(({ url, secret }) => ({ path: new URL(url).pathname, secret, delayMs, isTimed })),
  );
  const keySettings = { product: productId, environment: 'live', role: 'publish' };
  const { token } = await createKey(ctx, systemActor, keySettings);
  return { productId, token, endpoints };
}

/** The organizations take turns. */
export function nthEvent({ productId, endpoints }: Customers, index: number): SampleEvent {
  return sampleEvent(productId, endpoints[index % endpoints.length]?.organization ?? '');
}

export function bulkBody(customers: Customers, size = BULK_SIZE): string {
  const events = Array.from({ length: size }, (_, index) => nthEvent(customers, index));
  return JSON.stringify({ events });
}

export async function queueEvents(
  ctx: Context,
  customers: Customers,
  count: number,
): Promise<void> {
  const key = await authenticateKey(ctx, customers.token);
  for (let left = count; left > 0; left -= BULK_SIZE) {
    await publishEvents(ctx, key, bulkBody(customers, Math.min(left, BULK_SIZE)));
  }
}
