import { lockByNames } from '@/lib/platform/database/named-lock';
import { z } from 'zod';
import {
  createOnce,
  lockOrganization,
  reachOrganization,
  reachProduct,
  type Actor,
} from '@/lib/access';
import { holdCatalog, productById, type Product } from '@/lib/catalog';
import { refuseIfChangedMeanwhile, type FromForm } from '@/lib/values/edit';
import { emailInput } from '@/lib/values/email';
import { nameInput } from '@/lib/values/name';
import { parseInput } from '@/lib/values/parse-input';
import { notFound, Refusal } from '@/lib/values/refusal';
import {
  isOrganizationId,
  ORGANIZATION_ID_RULE,
  type OrganizationRef,
} from '@/lib/values/vocabulary';
import type { Prisma, Queryable, Row } from '@/lib/platform/database/database';
import { organizationChange, recordChange, recordChanges } from '@/lib/audit';
import type { Context } from '@/lib/context';
import { addOwners } from './add-owners';
import { toOrganizationView, type OrganizationView } from './read-organizations';

export const putOrganizationInput = z.strictObject({
  name: nameInput,
  plan: z.string().trim().describe("One of the product's plans."),
  owners: z
    .array(emailInput)
    .max(100)
    .nullish()
    .describe(
      'These people are added as owners, and get no e-mail about it. Existing owners stay.',
    ),
});

export interface PutOrganizationResult {
  organization: OrganizationView;
  created: boolean;
}

/** Waits for other calls about these ids, also while they have no row to lock. */
export async function findAndLockOrganizations(
  tx: Queryable,
  productId: string,
  externalIds: string[],
): Promise<Row.Organization[]> {
  await lockByNames(
    tx,
    externalIds.map((externalId) => `organization ${productId} ${externalId}`),
  );
  await tx.$executeRaw`
    SELECT FROM organizations
    WHERE product_id = ${productId} AND external_id = ANY(${externalIds}::text[])
    ORDER BY id FOR NO KEY UPDATE`;
  return tx.organization.findMany({ where: { productId, externalId: { in: externalIds } } });
}

async function findAndLockByUid(
  tx: Queryable,
  { productId, externalId: uid }: OrganizationRef,
): Promise<Row.Organization | null> {
  await tx.$executeRaw`
    SELECT FROM organizations WHERE product_id = ${productId} AND uid = ${uid} FOR NO KEY UPDATE`;
  return tx.organization.findFirst({ where: { productId, uid } });
}

type Wanted = z.output<typeof putOrganizationInput>;

export function refuseUnknownPlan(product: Product, plan: string): void {
  if (product.plans.has(plan)) return;
  const message = `plan: must be one of ${[...product.plans.keys()].join(', ')}`;
  throw new Refusal('unknown_plan', message, { field: 'plan' });
}

/** No file without this plan can be applied until the transaction ends. */
async function holdPlan(
  ctx: Context,
  tx: Queryable,
  productId: string,
  plan: string,
): Promise<void> {
  await holdCatalog(ctx, tx);
  const product = ctx.products.get(productId);
  if (product === undefined) throw notFound('product');
  refuseUnknownPlan(product, plan);
}

/** Authorizes and checks a request that may make an organization. */
function readWhole(ctx: Context, actor: Actor, ref: OrganizationRef, input: unknown): Wanted {
  const { productId, externalId } = ref;
  const product = reachProduct(ctx, actor, productId, 'manage_organizations');
  if (!isOrganizationId(externalId)) {
    throw new Refusal('invalid_request', ORGANIZATION_ID_RULE, {
      field: 'id',
      reason: 'invalid_organization_id',
    });
  }
  const wanted = parseInput(putOrganizationInput, input);
  refuseUnknownPlan(product, wanted.plan);
  return wanted;
}

/** Needs `findAndLockOrganizations`. */
export async function insertOrganizations(
  ctx: Context,
  tx: Queryable,
  actor: Actor,
  wanted: Omit<Prisma.OrganizationCreateManyInput, 'createdAt'>[],
): Promise<Row.Organization[]> {
  const at = ctx.clock.now();
  const onePerPlan = new Map(wanted.map((each) => [`${each.productId} ${each.plan}`, each]));
  for (const { productId, plan } of onePerPlan.values()) await holdPlan(ctx, tx, productId, plan);

  const uids = wanted.map(({ productId, externalId }) => ({ productId, uid: externalId }));
  const mayBeTaken = uids.filter(({ productId }) => ctx.products.get(productId)?.svixApi);
  const holder =
    mayBeTaken.length > 0 && (await tx.organization.findFirst({ where: { OR: mayBeTaken } }));
  if (holder) {
    const details = { field: 'id', reason: 'organization_exists' };
    throw new Refusal('conflict', `${holder.uid} is the uid of ${holder.externalId}.`, details);
  }

  const data = wanted.map((each) => ({ ...each, createdAt: at }));
  const organizations = await tx.organization.createManyAndReturn({ data });
  const changes = organizations.map((after) => organizationChange({ at, before: null, after }));
  await recordChanges(tx, actor, changes);
  return organizations;
}

async function insert(
  ctx: Context,
  tx: Queryable,
  actor: Actor,
  { productId, externalId, name, plan, owners }: OrganizationRef & Wanted,
): Promise<Row.Organization> {
  const [organization] = await insertOrganizations(ctx, tx, actor, [
    { productId, externalId, name, plan },
  ]);
  if (organization === undefined) throw new Error('The database returned no organization.');
  return changeOrganization(ctx, tx, actor, organization, { owners });
}

/** The caller holds the organization's lock. */
export async function changeOrganization(
  ctx: Context,
  tx: Queryable,
  actor: Actor,
  before: Row.Organization,
  { name = before.name, plan = before.plan, owners }: Partial<Wanted>,
): Promise<Row.Organization> {
  const at = ctx.clock.now();
  const after = { ...before, name, plan };
  if (plan !== before.plan) await holdPlan(ctx, tx, before.productId, plan);
  if (name !== before.name || plan !== before.plan) {
    await tx.organization.update({ where: { id: before.id }, data: { name, plan, updatedAt: at } });
    await recordChange(tx, actor, organizationChange({ at, before, after }));
  }
  const newOwners = (owners ?? []).map((email) => ({ organizationId: before.id, email }));
  await addOwners(tx, actor, newOwners, at);
  return after;
}

/** Creates the organization, or sets its name and plan, for a backend that keeps it in step. */
export async function putOrganization(
  ctx: Context,
  actor: Actor,
  ref: OrganizationRef,
  input: unknown,
): Promise<PutOrganizationResult> {
  const wanted = readWhole(ctx, actor, ref, input);

  return ctx.db.$transaction(async (tx) => {
    const { productId, externalId } = ref;
    const [byId] = await findAndLockOrganizations(tx, productId, [externalId]);
    const before = byId ?? (await findAndLockByUid(tx, ref));
    const organization = await (before === null
      ? insert(ctx, tx, actor, { ...ref, ...wanted })
      : changeOrganization(ctx, tx, actor, before, wanted));
    return { organization: toOrganizationView(organization), created: before === null };
  });
}

/** Never changes an organization that is there. */
export async function createOrganization(
  ctx: Context,
  actor: Actor,
  ref: OrganizationRef,
  input: unknown,
  { requestId }: FromForm = {},
): Promise<void> {
  const wanted = { ...ref, ...readWhole(ctx, actor, ref, input) };

  await createOnce(ctx, { actor, requestId, about: ['organization', wanted] }, async (tx) => {
    if ((await findAndLockOrganizations(tx, ref.productId, [ref.externalId])).length > 0) {
      const details = { field: 'id', reason: 'organization_exists' };
      throw new Refusal('conflict', 'An organization has this id already.', details);
    }
    await insert(ctx, tx, actor, wanted);
  });
}

/** Never makes an organization. What is left out stays as it is. */
export async function updateOrganization(
  ctx: Context,
  actor: Actor,
  ref: OrganizationRef,
  input: unknown,
  form: FromForm = {},
): Promise<void> {
  const { id, productId } = await reachOrganization(ctx, actor, ref, 'manage_organizations');
  const wanted = parseInput(putOrganizationInput.partial(), input);
  if (wanted.plan !== undefined)
    refuseUnknownPlan(productById(ctx.products, productId), wanted.plan);

  await ctx.db.$transaction(async (tx) => {
    await lockOrganization(tx, id);
    const before = await tx.organization.findUniqueOrThrow({ where: { id } });
    refuseIfChangedMeanwhile(form, { name: before.name, plan: before.plan }, wanted);
    await changeOrganization(ctx, tx, actor, before, wanted);
  });
}
