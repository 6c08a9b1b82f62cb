import { lockByName } from '@/lib/platform/database/named-lock';
import { z } from 'zod';
import type { Actor } from '@/lib/access/actor';
import { createOnce } from '@/lib/access/create-once';
import { lockOrganization } from '@/lib/access/lock-organization';
import { reachOrganization } from '@/lib/access/reach';
import { productById, type Product } from '@/lib/catalog/product';
import { holdCatalog } from '@/lib/catalog/stored-catalog';
import { refuseIfChangedMeanwhile, type FromForm } from '@/lib/values/edit';
import { emailInput } from '@/lib/values/email';
import { nameInput } from '@/lib/values/name';
import { parseInput } from '@/lib/values/parse-input';
import { authorize } from '@/lib/access/permissions';
import { notFound, Refusal } from '@/lib/values/refusal';
import {
  isOrganizationId,
  ORGANIZATION_ID_RULE,
  type OrganizationRef,
} from '@/lib/values/vocabulary';
import type { Queryable, Row } from '@/lib/platform/database/database';
import { scopeOf } from '@/lib/access/scope';
import { recordOrganizationChange } from '@/lib/audit/record-organization-change';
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
    .describe('They are added, never removed, and get no mail for it.'),
});

export interface PutOrganizationResult {
  organization: OrganizationView;
  created: boolean;
}

/** Waits for other calls about this id, also while it has no row to lock. */
async function findAndLock(tx: Queryable, ref: OrganizationRef): Promise<Row.Organization | null> {
  const { productId, externalId } = ref;
  await lockByName(tx, `organization ${productId} ${externalId}`);
  await tx.$executeRaw`
    SELECT FROM organizations WHERE product_id = ${productId} AND external_id = ${externalId}
    FOR NO KEY UPDATE`;
  return tx.organization.findFirst({ where: { productId, externalId } });
}

type Wanted = z.output<typeof putOrganizationInput>;

function refuseUnknownPlan(product: Product, plan: string): void {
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
  authorize(actor, 'manage_organizations');
  const product = ctx.products.get(productId);
  if (product === undefined || (scopeOf(actor).productId ?? productId) !== productId) {
    throw notFound('product');
  }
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

async function insert(
  ctx: Context,
  tx: Queryable,
  actor: Actor,
  { productId, externalId, name, plan, owners }: OrganizationRef & Wanted,
): Promise<Row.Organization> {
  const at = ctx.clock.now();
  await holdPlan(ctx, tx, productId, plan);
  const data = { productId, externalId, name, plan, createdAt: at };
  const organization = await tx.organization.create({ data });
  await recordOrganizationChange(tx, actor, { at, before: null, after: organization });
  await addOwners(tx, actor, { organizationId: organization.id, emails: owners ?? [], at });
  return organization;
}

/** The caller holds the organization's lock. */
async function change(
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
    await tx.organization.update({ where: { id: before.id }, data: { name, plan } });
    await recordOrganizationChange(tx, actor, { at, before, after });
  }
  await addOwners(tx, actor, { organizationId: before.id, emails: owners ?? [], at });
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
    const before = await findAndLock(tx, ref);
    const organization = await (before === null
      ? insert(ctx, tx, actor, { ...ref, ...wanted })
      : change(ctx, tx, actor, before, wanted));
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
    if ((await findAndLock(tx, ref)) !== null) {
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
    await change(ctx, tx, actor, before, wanted);
  });
}
