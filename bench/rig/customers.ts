// Fills a database before a measure begins, through Postbode's own services.
import { randomUUID } from 'node:crypto';
import { readSettings } from '@/lib/config';
import { systemActor } from '@/lib/access/actor';
import { createLogger } from '@/lib/platform/logger';
import { closeContext, createContext, type Replacements } from '@/lib/runtime';
import type { Context } from '@/lib/context';
import { createEndpoint } from '@/lib/endpoints/create-endpoint';
import { authenticateKey } from '@/lib/identity/keys/authenticate-key';
import { createKey } from '@/lib/identity/keys/create-key';
import { putOrganization } from '@/lib/organizations/put-organization';
import { publishEvents } from '@/lib/publishing/publish-events';
import { newUuid } from '@/lib/values/ids';
import { flatOut } from './load';
import type { Address } from './receiver';
import type { Behaviour } from './receiver-process';
import type { Rig } from './rig';
import { DATA_BYTES, sampleEvent, type ProductId, type SampleEvent } from './sample-events';
import { copyEndpoint } from './sql';

export const SECRET = 'the secret of an installation in a benchmark';
const USUAL_HOSTS = 10;
const BULK = { events: 1000, bytes: 6 * 2 ** 20 };
const plans = { kennmarq: 'standard', korzen: 'scale' };

export interface Place {
  organization: string;
  url: string;
}

/** Organizations whose endpoints have their product's first mode. */
export interface Customers {
  productId: ProductId;
  token: string;
  endpoints: (Place & Address)[];
}

export interface CustomerOptions extends Behaviour {
  count: number;
  productId?: ProductId;
  endpointsEach?: number;
  /** Over how many hosts the endpoints are spread. */
  hosts?: number;
  /** Takes the receiver's last hosts, to which no other customers have opened a connection. */
  isApart?: boolean;
  /** How many events wait for them all when the measure begins. */
  queued?: number;
  eventBytes?: number;
}

/** Names the organizations and their URLs. The organizations take turns in the list. */
export function placesFor({ receiver }: Rig, options: CustomerOptions): Place[] {
  const { count, endpointsEach = 1, hosts = USUAL_HOSTS, isApart = false } = options;
  const origins = isApart ? receiver.origins.slice(-hosts) : receiver.origins.slice(0, hosts);
  const group = randomUUID().slice(0, 8);
  return Array.from({ length: count * endpointsEach }, (_, index) => ({
    organization: `${group}-${index % count}`,
    url: `${origins[index % origins.length]}/${group}/${index}`,
  }));
}

export async function withContext<Result>(
  rig: Rig,
  databaseUrl: string,
  use: (ctx: Context) => Promise<Result>,
  replacements?: Replacements,
): Promise<Result> {
  const allowedOrigins = new Set(rig.receiver.origins);
  const config = { ...readSettings({}), databaseUrl, secret: SECRET, allowedOrigins };
  const log = createLogger('cli', 'error');
  const ctx = createContext(config, 'cli', { log, ...replacements });
  await ctx.queue.boss.start();
  try {
    return await use(ctx);
  } finally {
    await closeContext(ctx);
  }
}

/** The organizations take turns. */
export function nthEvent(
  { productId, endpoints }: Omit<Customers, 'token'>,
  index: number,
  bytes?: number,
): SampleEvent {
  return sampleEvent(productId, endpoints[index % endpoints.length]?.organization ?? '', bytes);
}

export function bulkBody(
  customers: Customers,
  first: number,
  size: number,
  bytes?: number,
): string {
  const events = Array.from({ length: size }, (_, at) => nthEvent(customers, first + at, bytes));
  return JSON.stringify({ events });
}

export async function queueEvents(
  ctx: Context,
  customers: Customers,
  count: number,
  bytes = DATA_BYTES,
): Promise<void> {
  const key = await authenticateKey(ctx, customers.token);
  const size = Math.min(BULK.events, Math.floor(BULK.bytes / bytes));
  async function queueBulk(index: number): Promise<void> {
    const first = index * size;
    await publishEvents(ctx, key, bulkBody(customers, first, Math.min(size, count - first), bytes));
  }
  // With two under way, one is checked while the other is stored.
  await flatOut(Math.ceil(count / size), queueBulk, 2);
}

/** The first is made as a user makes it, and the others are its copies. Returns their secret. */
async function addEndpoints(ctx: Context, productId: ProductId, places: Place[]): Promise<string> {
  const [first, ...others] = places;
  if (first === undefined) throw new Error('A group of customers cannot be empty.');
  const { organization } = first;
  const ref = { productId, externalId: organization };
  await putOrganization(ctx, systemActor, ref, { name: organization, plan: plans[productId] });
  const { id, secret } = await createEndpoint(ctx, systemActor, ref, { url: first.url });

  const copies = others.map((place) => ({
    id: newUuid(ctx.clock.now()),
    organization: place.organization,
    urlEncrypted: ctx.cipher.encrypt(place.url),
    urlOrigin: new URL(place.url).origin,
  }));
  await copyEndpoint(ctx.config.databaseUrl, { id, organization }, copies);
  return secret;
}

export function addCustomers(
  rig: Rig,
  databaseUrl: string,
  options: CustomerOptions,
  replacements?: Replacements,
): Promise<Customers> {
  async function add(ctx: Context): Promise<Customers> {
    const { productId = 'kennmarq', queued = 0, eventBytes } = options;
    const places = placesFor(rig, options);
    const secret = await addEndpoints(ctx, productId, places);
    const endpoints = places.map((place) => ({ ...place, secret }));
    await rig.receiver.register(endpoints, options);

    const keySettings = { product: productId, environment: 'live', role: 'publish' };
    const { token } = await createKey(ctx, systemActor, keySettings);
    const customers = { productId, token, endpoints };
    await queueEvents(ctx, customers, queued, eventBytes);
    return customers;
  }
  return withContext(rig, databaseUrl, add, replacements);
}
