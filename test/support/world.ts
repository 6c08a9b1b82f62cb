import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { readSettings, type Config } from '@/lib/config';
import { systemActor, type Actor, type KeyActor } from '@/lib/access/actor';
import type { Product } from '@/lib/catalog/product';
import type { Environment, KeyRole, OrganizationRef } from '@/lib/values/vocabulary';
import { loadProducts } from '@/lib/catalog/load-products';
import { createLogger } from '@/lib/platform/logger';
import { createSender } from '@/lib/destinations/http/create-sender';
import { closeContext, createContext, type ProcessRole } from '@/lib/runtime';
import { createEndpoint } from '@/lib/endpoints/create-endpoint';
import { putOrganization } from '@/lib/organizations/put-organization';
import { publishEvent, publishEvents } from '@/lib/publishing/publish-events';
import { workUntilIdle } from '@/worker/work-until-idle';
import { testCa } from './certificates';
import { createTestDatabase } from './database';
import { startDnsServer } from './dns-server';
import { startReceiver, type Receiver, type Responder } from './receiver';

export const START = new Date('2027-03-01T12:00:00.000Z');

export class TestClock {
  constructor(private time: Date) {}

  now() {
    return new Date(this.time);
  }

  set(time: Date | string) {
    this.time = new Date(time);
  }

  advance(seconds: number) {
    this.time = new Date(this.time.getTime() + seconds * 1000);
  }
}

export interface TestOrganization extends OrganizationRef {
  id: number;
  ownerEmail: string;
}

export interface WorldOptions {
  config?: Partial<Config>;
  /** Where the clock starts. It stands still until a test moves it. */
  start?: Date;
  role?: ProcessRole;
  /** Changes to the shipped products, by id. */
  products?: Record<string, Partial<Product>>;
}

function loadChangedProducts(config: Config, changes: WorldOptions['products'] = {}) {
  const shipped = [...loadProducts(config.productsDir)];
  return new Map(shipped.map(([id, product]) => [id, { ...product, ...changes[id] }]));
}

/** An event that meets its type's schema, by default of the product's first type. */
function sampleEvent(organization: OrganizationRef, overrides: Record<string, unknown>) {
  const isKorzen = organization.productId === 'korzen';
  const type = overrides.type ?? (isKorzen ? 'bot' : 'mark.completed');
  const reference = randomUUID();
  const data = isKorzen
    ? { request_id: reference, class: type }
    : { mark_id: reference, request_id: reference };
  return { organization: organization.externalId, type, data, ...overrides };
}

/** The services on a database of their own, with a clock that tests move and real receivers. */
export async function createWorld(options: WorldOptions = {}) {
  const database = await createTestDatabase();
  const dns = await startDnsServer();
  const clock = new TestClock(options.start ?? START);
  const allowedOrigins = new Set<string>();
  const receivers: Receiver[] = [];
  const logLines: string[] = [];

  const config: Config = {
    ...readSettings({}),
    databaseUrl: database.url,
    secret: 'a secret for tests, of enough characters',
    allowedOrigins,
    ...options.config,
  };

  const products = loadChangedProducts(config, options.products);

  /** Another process's view of the same database and clock. The caller closes it. */
  async function startContext(role: ProcessRole) {
    const context = createContext(config, role, {
      clock,
      products,
      log: createLogger(role, 'debug', { write: (line) => logLines.push(line) }),
      sender: createSender({
        allowedOrigins,
        proxyUrl: config.proxyUrl,
        ca: testCa().pem,
        dnsServers: [dns.address],
      }),
    });
    await context.queue.boss.start();
    return context;
  }

  const ctx = await startContext(options.role ?? 'web');

  function key(productId: string, role: KeyRole = 'admin', environment: Environment = 'live') {
    const actor: KeyActor = {
      kind: 'key',
      keyId: randomUUID(),
      name: `${role} key`,
      productId,
      environment,
      role,
      organizationId: null,
    };
    return actor;
  }

  /** The person with this address, with the roles that they have now. */
  async function person(email: string): Promise<Actor> {
    const user = await ctx.db.user.findUniqueOrThrow({
      where: { email },
      include: { memberships: true },
    });
    const memberships = new Map(user.memberships.map((row) => [row.organizationId, row.role]));
    return { kind: 'user', userId: user.id, email, staffRole: user.staffRole, memberships };
  }

  async function addOrganization(productId: string, input: { plan?: string; name?: string } = {}) {
    const externalId = `org-${randomUUID().slice(0, 8)}`;
    const ownerEmail = `owner@${externalId}.example`;
    await putOrganization(
      ctx,
      systemActor,
      { productId, externalId },
      {
        name: `Customer ${externalId}`,
        plan: [...ctx.products.get(productId)!.plans.keys()].at(-1),
        owners: [ownerEmail],
        ...input,
      },
    );
    const { id } = await ctx.db.organization.findFirstOrThrow({ where: { productId, externalId } });
    return { id, productId, externalId, ownerEmail } satisfies TestOrganization;
  }

  async function addReceiver(respond?: Responder) {
    const receiver = await startReceiver({ respond });
    receivers.push(receiver);
    allowedOrigins.add(receiver.origin);
    return receiver;
  }

  /** An endpoint with a receiver of its own, which answers 200 until it is told otherwise. */
  async function addEndpoint(organization: OrganizationRef, input: Record<string, unknown> = {}) {
    const receiver = await addReceiver();
    const url = `${receiver.origin}/hooks`;
    const endpoint = await createEndpoint(ctx, systemActor, organization, { url, ...input });
    const bodies = () => receiver.requests.map((request) => JSON.parse(request.body.toString()));
    return { ...endpoint, receiver, bodies };
  }

  async function publish(
    organization: OrganizationRef,
    overrides: Record<string, unknown> = {},
    environment: Environment = 'live',
  ) {
    const body = JSON.stringify(sampleEvent(organization, overrides));
    const { id } = await publishEvent(
      ctx,
      key(organization.productId, 'publish', environment),
      body,
    );
    return id;
  }

  async function publishMany(
    organization: OrganizationRef,
    count: number,
    overrides: Record<string, unknown> = {},
  ) {
    const ids: string[] = [];
    while (ids.length < count) {
      const length = Math.min(1000, count - ids.length);
      const events = Array.from({ length }, () => sampleEvent(organization, overrides));
      const publisher = key(organization.productId, 'publish');
      for (const result of await publishEvents(ctx, publisher, JSON.stringify({ events }))) {
        if ('error' in result) throw new Error(result.error.message);
        ids.push(result.id);
      }
    }
    return ids;
  }

  /** Moves the clock on, and does all that a worker would do by then, except send mail. */
  async function work(afterSeconds = 0) {
    clock.advance(afterSeconds);
    await workUntilIdle(ctx);
  }

  /** Forgets all that has happened, far sooner than a new world is made. */
  async function reset() {
    await ctx.db.$executeRaw`
      WITH a AS (DELETE FROM organizations), b AS (DELETE FROM users), c AS (DELETE FROM events),
        d AS (DELETE FROM stored_outcomes), e AS (DELETE FROM ended_deliveries),
        f AS (DELETE FROM stored_attempts), l AS (DELETE FROM pending_deliveries),
        m AS (DELETE FROM waiting_events), w AS (DELETE FROM withdrawals), n AS (DELETE FROM attempt_stats),
        o AS (DELETE FROM operations), p AS (DELETE FROM operation_events),
        r AS (DELETE FROM replayed_events),
        traffic AS (DELETE FROM traffic_counts),
        g AS (DELETE FROM mails), h AS (DELETE FROM refused_publishes), i AS (DELETE FROM api_keys),
        j AS (DELETE FROM audit_entries), k AS (DELETE FROM rate_limits)
      DELETE FROM pgboss.job`;
    await Promise.all(receivers.splice(0).map((receiver) => receiver.close()));
    clock.set(options.start ?? START);
    logLines.length = 0;
  }

  async function close() {
    await closeContext(ctx);
    await Promise.all(receivers.map((receiver) => receiver.close()));
    await dns.close();
    await database.drop();
  }

  return {
    ctx,
    clock,
    dns,
    allowedOrigins,
    logLines,
    startContext,
    key,
    person,
    addOrganization,
    addReceiver,
    addEndpoint,
    publish,
    publishMany,
    work,
    reset,
    close,
  };
}

export type World = Awaited<ReturnType<typeof createWorld>>;

/** A world for the running test alone. */
export async function freshWorld(options?: WorldOptions) {
  const world = await createWorld(options);
  onTestFinished(world.close);
  return world;
}

/** A world for all the tests of a file. Its members are there once the tests run. */
export function sharedWorld(options?: WorldOptions) {
  const world = {} as World;
  beforeAll(async () => void Object.assign(world, await createWorld(options)));
  afterAll(() => world.close());
  return world;
}
