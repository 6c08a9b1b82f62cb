// Organizations whose id Postbode makes, as Svix's API has them. The vendor knows such a one by its
// uid: a second id that can change, and that works wherever the id does.
import { z } from 'zod';
import {
  authorizeKey,
  createOnce,
  lockOrganization,
  organizationScope,
  reachOrganization,
  reachProduct,
  scopeOf,
  type Actor,
} from '@/lib/access';
import { organizationChange, recordChange } from '@/lib/audit';
import { productById } from '@/lib/catalog';
import type { Context } from '@/lib/context';
import { Prisma, type Queryable, type Row } from '@/lib/platform/database/database';
import type { FromForm } from '@/lib/values/edit';
import { metadataInput } from '@/lib/values/metadata';
import { nameInput } from '@/lib/values/name';
import type { Stretch } from '@/lib/values/page';
import { parseInput } from '@/lib/values/parse-input';
import { Refusal } from '@/lib/values/refusal';
import { newApplicationId } from '@/lib/values/svix-ids';
import {
  isOrganizationId,
  ORGANIZATION_ID_RULE,
  type OrganizationRef,
} from '@/lib/values/vocabulary';
import { findAndLockOrganizations, insertOrganizations } from './put-organization';

export const profileInput = z.object({
  name: nameInput,
  uid: z.string().refine(isOrganizationId, ORGANIZATION_ID_RULE).nullish(),
  metadata: metadataInput.optional(),
  throttleRate: z.int().min(1).max(65_535).nullish(),
});

/** Keeps the uid free until the transaction ends. Call it before any organization is locked. */
async function holdUid(
  tx: Queryable,
  productId: string,
  uid: string | null | undefined,
  ownId?: number,
): Promise<void> {
  if (uid === null || uid === undefined) return;
  await findAndLockOrganizations(tx, productId, [uid]);
  const holder = await tx.organization.findFirst({
    where: { productId, OR: [{ uid }, { externalId: uid }], id: { not: ownId } },
  });
  if (holder === null) return;
  throw new Refusal('conflict', `uid: ${holder.externalId} has it already.`, { field: 'uid' });
}

export type Profile = z.output<typeof profileInput>;

/** It starts on the product's first plan. */
export async function insertProfile(
  ctx: Context,
  tx: Queryable,
  actor: Actor,
  { productId, externalId }: OrganizationRef,
  profile: Profile,
): Promise<void> {
  const [plan = ''] = productById(ctx.products, productId).plans.keys();
  await holdUid(tx, productId, profile.uid);
  await insertOrganizations(ctx, tx, actor, [{ ...profile, productId, externalId, plan }]);
}

/** Answers the new organization's id. */
export async function addProfile(
  ctx: Context,
  actor: Actor,
  productId: string,
  input: unknown,
  { requestId }: FromForm = {},
): Promise<string> {
  reachProduct(ctx, actor, productId, 'manage_organizations');
  const wanted = parseInput(profileInput, input);

  return createOnce(ctx, { actor, requestId, about: ['profile', productId] }, async (tx) => {
    const externalId = newApplicationId(ctx.clock.now());
    await insertProfile(ctx, tx, actor, { productId, externalId }, wanted);
    return externalId;
  });
}

/** What is left out stays as it is. */
export async function updateProfile(
  ctx: Context,
  actor: Actor,
  ref: OrganizationRef,
  input: unknown,
): Promise<Row.Organization> {
  const { id, productId } = await reachOrganization(ctx, actor, ref, 'manage_organizations');
  const wanted = parseInput(profileInput.partial(), input);

  return ctx.db.$transaction(async (tx) => {
    await holdUid(tx, productId, wanted.uid, id);
    await lockOrganization(tx, id);
    const at = ctx.clock.now();
    const before = await tx.organization.findUniqueOrThrow({ where: { id } });
    const after = await tx.organization.update({
      where: { id },
      data: { ...wanted, updatedAt: at },
    });
    const profileOf = ({ name, uid, metadata, throttleRate }: Row.Organization): string =>
      JSON.stringify([name, uid, metadata, throttleRate]);
    if (profileOf(before) !== profileOf(after)) {
      await recordChange(tx, actor, organizationChange({ at, before, after }));
    }
    return after;
  });
}

/** By id, which for those that Postbode made is the order of their making. */
export async function listProfiles(
  ctx: Context,
  actor: Actor,
  productId: string,
  { beyond, ascending, count }: Stretch<string>,
): Promise<Row.Organization[]> {
  authorizeKey(actor, 'read');
  const [comparison, order] = ascending ? ['>', 'ASC'] : ['<', 'DESC'];
  const { organizationIds } = scopeOf(actor);
  // The column has the database's own collation, which may mix capitals and small letters.
  const rows = await ctx.db.$queryRaw<{ id: number }[]>`
    SELECT id FROM organizations
    WHERE product_id = ${productId}
      AND (${organizationIds}::int[] IS NULL OR id = ANY(${organizationIds}::int[]))
      AND (${beyond}::text IS NULL OR external_id COLLATE "C" ${Prisma.raw(comparison)} ${beyond})
    ORDER BY external_id COLLATE "C" ${Prisma.raw(order)} LIMIT ${count}`;
  const ids = rows.map(({ id }) => id);
  const found = await ctx.db.organization.findMany({
    where: { AND: [{ id: { in: ids } }, organizationScope(actor)] },
  });
  return found.sort((first, second) => ids.indexOf(first.id) - ids.indexOf(second.id));
}
