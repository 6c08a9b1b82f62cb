// Reads and writes the organizations of many rows at once, which takes as few statements as one.
import { isDeepStrictEqual } from 'node:util';
import type { Actor, EndpointWithOrganization } from '@/lib/access';
import type { Context } from '@/lib/context';
import { lockLane } from '@/lib/delivery';
import {
  applyChanges,
  insertEndpoints,
  makesRetriesDue,
  openSettings,
  replaceSecret,
} from '@/lib/endpoints';
import {
  addOwners,
  changeOrganization,
  findAndLockOrganizations,
  insertOrganizations,
} from '@/lib/organizations';
import type { Queryable, Row } from '@/lib/platform/database/database';
import type { Target } from './check-row';
import type { StoredEndpoint } from './find-match';
import { digestsOf, type Digests } from './merge';
import type { OrganizationPlan } from './plan';

export function emptyPlan(externalId: string): OrganizationPlan {
  return {
    externalId,
    stored: null,
    endpoints: [],
    endpointCount: 0,
    values: null,
    imported: {},
    newOwners: [],
    newEndpoints: [],
    changedEndpoints: [],
  };
}

/** Relations are read one by one, as Prisma would send them at once on the one connection. */
async function readEndpoints(
  ctx: Context,
  tx: Queryable,
  organizations: Row.Organization[],
): Promise<Map<number, StoredEndpoint[]>> {
  const rows = await tx.endpoint.findMany({
    where: { organizationId: { in: organizations.map(({ id }) => id) } },
    include: { imported: true },
    orderBy: { id: 'asc' },
  });
  const secrets = await tx.endpointSecret.findMany({
    where: { endpointId: { in: rows.map(({ id }) => id) }, expiresAt: null },
  });
  const newest = new Map(secrets.map((secret) => [secret.endpointId, secret]));

  return new Map(
    organizations.map((organization) => [
      organization.id,
      rows
        .filter(({ organizationId }) => organizationId === organization.id)
        .map(({ imported, ...row }) => ({
          row: { ...row, organization },
          settings: openSettings(ctx, row, newest.get(row.id)),
          imported:
            imported && (JSON.parse(ctx.cipher.decrypt(imported.digestsEncrypted)) as Digests),
        })),
    ]),
  );
}

/** Locks these ids, and returns the organizations that there are. */
export async function readPlans(
  ctx: Context,
  tx: Queryable,
  { product, environment }: Target,
  externalIds: string[],
): Promise<OrganizationPlan[]> {
  const organizations = await findAndLockOrganizations(tx, product.id, externalIds);
  const ids = { in: organizations.map(({ id }) => id) };
  const records = await tx.importedOrganization.findMany({ where: { id: ids } });
  const memberships = await tx.membership.findMany({
    where: { organizationId: ids, role: 'owner' },
    include: { user: true },
  });
  const endpointsById = await readEndpoints(ctx, tx, organizations);

  return organizations.map((row) => {
    const imported = (records.find(({ id }) => id === row.id)?.digests ?? {}) as Digests;
    const owners = memberships.filter(({ organizationId }) => organizationId === row.id);
    const endpoints = endpointsById.get(row.id) ?? [];
    return {
      ...emptyPlan(row.externalId),
      stored: { row, owners: owners.map(({ user }) => user.email), imported },
      values: { name: row.name, plan: row.plan },
      imported,
      endpointCount: endpoints.filter((each) => each.row.deletedAt === null).length,
      endpoints: endpoints.filter((each) => each.row.environment === environment),
    };
  });
}

type Placed = OrganizationPlan & { organization: Row.Organization };

async function writeOrganizations(
  ctx: Context,
  tx: Queryable,
  actor: Actor,
  productId: string,
  plans: OrganizationPlan[],
): Promise<Placed[]> {
  const wanted = plans.flatMap(({ stored, externalId, values }) =>
    stored === null && values !== null ? { productId, externalId, ...values } : [],
  );
  const made = await insertOrganizations(ctx, tx, actor, wanted);
  const placed = plans.flatMap((plan) => {
    const organization = plan.stored?.row ?? made.find((row) => row.externalId === plan.externalId);
    return organization === undefined ? [] : { ...plan, organization };
  });
  for (const { organization, values } of placed) {
    await changeOrganization(ctx, tx, actor, organization, values ?? {});
  }

  const data = placed
    .filter(({ stored, imported }) => !isDeepStrictEqual(imported, stored?.imported))
    .map(({ organization, imported }) => ({ id: organization.id, digests: imported }));
  await tx.importedOrganization.deleteMany({ where: { id: { in: data.map(({ id }) => id) } } });
  await tx.importedOrganization.createMany({ data });
  return placed;
}

/** Returns the endpoints whose retries are to be made due, once this is committed. */
async function changeEndpoints(
  ctx: Context,
  tx: Queryable,
  actor: Actor,
  { changedEndpoints }: OrganizationPlan,
): Promise<EndpointWithOrganization[]> {
  const moved: EndpointWithOrganization[] = [];
  for (const { endpoint, changes } of changedEndpoints) {
    if (Object.keys(changes).length === 0) continue;
    const { secret, ...settings } = changes;
    await lockLane(tx, endpoint.id);
    if (makesRetriesDue(await applyChanges(ctx, tx, actor, endpoint, settings)))
      moved.push(endpoint);
    // The receiver has this secret already. During an overlap the older one might sign in its place.
    if (secret) await replaceSecret(ctx, tx, actor, endpoint, { secret, end_overlap: true });
  }
  return moved;
}

/** Needs the locks of `readPlans`. Returns what `changeEndpoints` does. */
export async function writePlans(
  ctx: Context,
  tx: Queryable,
  actor: Actor,
  { product }: Target,
  plans: OrganizationPlan[],
): Promise<EndpointWithOrganization[]> {
  const placed = await writeOrganizations(ctx, tx, actor, product.id, plans);
  const moved: EndpointWithOrganization[] = [];
  for (const plan of placed) moved.push(...(await changeEndpoints(ctx, tx, actor, plan)));

  const owners = placed.flatMap(({ organization, newOwners }) =>
    newOwners.map((email) => ({ organizationId: organization.id, email })),
  );
  await addOwners(tx, actor, owners, ctx.clock.now());

  const wanted = placed.flatMap(({ organization, newEndpoints }) =>
    newEndpoints.map((each) => ({ ...each, organizationId: organization.id })),
  );
  await insertEndpoints(ctx, tx, actor, product, wanted);
  // Nothing is queued for these yet, so there is no sending to stop.
  await tx.endpoint.updateMany({
    where: { id: { in: wanted.filter(({ paused }) => paused).map(({ id }) => id) } },
    data: { pausedAt: ctx.clock.now(), pauseReason: 'manual' },
  });

  const changed = placed.flatMap(({ changedEndpoints }) =>
    changedEndpoints.map(({ endpoint, digests }) => ({ id: endpoint.id, digests })),
  );
  const records = [
    ...wanted.map(({ id, settings, paused = false }) => ({
      id,
      digests: digestsOf({ ...settings, paused }),
    })),
    ...changed,
  ];
  const changedIds = changed.map(({ id }) => id);
  await tx.importedEndpoint.deleteMany({ where: { id: { in: changedIds } } });
  await tx.importedEndpoint.createMany({
    data: records.map(({ id, digests }) => ({
      id,
      digestsEncrypted: ctx.cipher.encrypt(JSON.stringify(digests)),
    })),
  });
  return moved;
}
