// Fills a scratch database through the real services, and dumps it as the fixture that stands for
// an installation of the first release. Once that is released, the fixture must stay as it is.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { withContext } from '@/cli/command-context';
import { HISTORY_MS, makeHistory, publishSamples } from '@/cli/demo/history';
import { incidents } from '@/cli/demo/incidents';
import { Receivers } from '@/cli/demo/receivers';
import { setUpCustomers, type Customer } from '@/cli/demo/set-up';
import { SkippingClock } from '@/cli/demo/skipping-clock';
import { readSettings } from '@/lib/config';
import { systemActor } from '@/lib/access/actor';
import type { Products } from '@/lib/catalog/product';
import { loadProducts } from '@/lib/catalog/load-products';
import { migrate } from '@/lib/platform/migrations/migrate';
import { startPrivatePostgres } from '@/lib/platform/postgres/private-postgres';
import type { Context } from '@/lib/context';
import { rotateSecret } from '@/lib/endpoints/rotate-secret';
import { checkInstallation } from '@/lib/installation/check-installation';
import { createOrganizationKey } from '@/lib/identity/keys/create-organization-key';
import { reportPresence } from '@/lib/delivery/worker-presence';
import { inviteMember } from '@/lib/identity/people/invite-member';
import { publishEvent } from '@/lib/publishing/publish-events';
import { createLoginLink } from '@/lib/identity/sign-in/create-login-link';
import { createPortalLink } from '@/lib/identity/sign-in/create-portal-link';

const FIXTURE = 'test/fixtures/first-schema';
const SECRET = 'the secret of the first schema fixture';
const EXACT_DATA = String.raw`{"mark_id":"ñ😊\u0000","bytes":9007199254740993,"seconds":1.10}`;

/** With limits that a few events reach, so that the dump stays small. */
function withLowLimits(products: Products): Products {
  const lowered = [...products.values()].map((product) => ({
    ...product,
    backlogLimit: product.backlogLimit && 3,
    plans: new Map(
      [...product.plans].map(([plan, limit]) => [plan, limit && Math.ceil(limit / 250)]),
    ),
  }));
  return new Map(lowered.map((product) => [product.id, product]));
}

/** The rows that the demo's incidents do not make. */
async function addPeopleAndKeys(ctx: Context, { owner, organization }: Customer): Promise<void> {
  const email = `member@${organization.externalId}.example`;
  await inviteMember(ctx, owner, organization, { email, role: 'member' });
  await createPortalLink(ctx, systemActor, organization, { email, role: 'member' });
  await createOrganizationKey(ctx, owner, organization, {});
  await createLoginLink(ctx, systemActor, { email: 'operator@example.com', staff: 'operator' });
  await reportPresence(ctx, { id: randomUUID(), host: 'worker-1', startedAt: ctx.clock.now() });
}

/** Leaves a delivery unsent, and returns what its vendor and its receiver would know. */
async function leaveUnsent(ctx: Context, { owner, organization, key, endpoints }: Customer) {
  const endpointId = endpoints.find(({ story }) => story === 'healthy')?.id ?? '';
  const { secret: endpointSecret } = await rotateSecret(ctx, owner, endpointId);
  const envelope = `"organization":"${organization.externalId}","type":"mark.completed"`;
  const request = `{${envelope},"idempotency_key":"once","data":${EXACT_DATA}}`;
  const { id: eventId } = await publishEvent(ctx, key.actor, request);
  return { key: key.token, request, data: EXACT_DATA, eventId, endpointId, endpointSecret };
}

async function fill(databaseUrl: string) {
  const settings = readSettings({});
  const allowedOrigins = new Set<string>();
  const clock = new SkippingClock(HISTORY_MS);
  const products = withLowLimits(loadProducts(settings.productsDir));

  async function work(ctx: Context) {
    await checkInstallation(ctx);
    await ctx.queue.boss.start();
    const receivers = new Receivers(ctx, allowedOrigins);
    const customers = await setUpCustomers(ctx, receivers);
    await makeHistory(ctx, clock, incidents(ctx, customers), new AbortController().signal);
    receivers.close();

    const [first] = customers;
    const summarized = customers.find(({ product }) => product.modes.includes('summary'));
    assert(first && summarized);
    await addPeopleAndKeys(ctx, first);
    await publishSamples(ctx, summarized, 2);
    return { secret: SECRET, ...(await leaveUnsent(ctx, first)), dumpedAt: clock.now() };
  }

  const config = { ...settings, databaseUrl, secret: SECRET, allowedOrigins };
  return withContext(config, work, { clock, products });
}

const dataDir = await mkdtemp(join(tmpdir(), 'postbode-dump-'));
const postgres = await startPrivatePostgres(dataDir);
try {
  await migrate(postgres.url);
  const known = await fill(postgres.url);
  const options = ['--no-owner', '--no-privileges', postgres.url];
  const dump = execFileSync(join(postgres.binDir, 'pg_dump'), options, { encoding: 'utf8' });
  // Only recent versions of PostgreSQL know these lines.
  const portable = dump.replace(/^(\\(un)?restrict |SET transaction_timeout).*\n/gm, '');
  await writeFile(`${FIXTURE}.sql`, portable);
  await writeFile(`${FIXTURE}.json`, `${JSON.stringify(known, null, 2)}\n`);
  console.log(`Wrote ${FIXTURE}.sql and ${FIXTURE}.json`);
} finally {
  await postgres.stop();
  await rm(dataDir, { recursive: true });
}
