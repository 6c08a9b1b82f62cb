import { lockByName } from '@/lib/platform/database/named-lock';
import { z } from 'zod';
import type { Actor } from '@/lib/access/actor';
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
import { recordChange } from '@/lib/audit/record-change';
import type { Context } from '@/lib/context';
import { addOwners } from './add-owners';
import { toOrganizationView, type OrganizationView } from './organization-view';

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

/** Creates the organization, or sets its name and plan. */
export async function putOrganization(
  ctx: Context,
  actor: Actor,
  { productId, externalId }: OrganizationRef,
  input: unknown,
  { mustBeNew = false } = {},
): Promise<PutOrganizationResult> {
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
  const { name, plan, owners } = parseInput(putOrganizationInput, input);
  if (!product.plans.has(plan)) {
    const message = `plan: must be one of ${[...product.plans.keys()].join(', ')}`;
    throw new Refusal('unknown_plan', message, { field: 'plan' });
  }

  return ctx.db.$transaction(async (tx) => {
    const before = await findAndLock(tx, { productId, externalId });
    if (mustBeNew && before !== null) {
      const details = { field: 'id', reason: 'organization_exists' };
      throw new Refusal('conflict', 'An organization has this id already.', details);
    }
    const at = ctx.clock.now();
    let organization = before;
    if (organization?.name !== name || organization.plan !== plan) {
      organization = await (before === null
        ? tx.organization.create({ data: { productId, externalId, name, plan, createdAt: at } })
        : tx.organization.update({ where: { id: before.id }, data: { name, plan } }));
      await recordChange(tx, actor, {
        at,
        organizationId: organization.id,
        action: before === null ? 'organization_created' : 'organization_updated',
        details: { name, plan },
      });
    }
    await addOwners(tx, actor, { organizationId: organization.id, emails: owners ?? [], at });
    return { organization: toOrganizationView(organization), created: before === null };
  });
}
