import { lockOrganization, reachOrganization, type Actor } from '@/lib/access';
import type { OrganizationRef } from '@/lib/values/vocabulary';
import type { Queryable, Row } from '@/lib/platform/database/database';
import { recordOrganizationDeletion } from '@/lib/audit';
import type { Context } from '@/lib/context';
import { eraseOrganization } from '@/lib/retention';
import { lockHistory } from '@/lib/delivery';

/** The address of someone who is known for this organization alone is part of its data. */
async function forgetItsPeople(tx: Queryable, organizationId: number): Promise<void> {
  // Locked first, so that the deletion sees a membership that was being added elsewhere.
  await tx.$executeRaw`
    SELECT FROM users
    WHERE id IN (SELECT user_id FROM memberships WHERE organization_id = ${organizationId})
    ORDER BY email COLLATE "C" FOR UPDATE`;
  await tx.user.deleteMany({
    where: {
      staffRole: null,
      memberships: { some: { organizationId }, every: { organizationId } },
    },
  });
}

/** The caller has authorized the actor. */
export async function removeOrganization(
  ctx: Context,
  actor: Actor,
  { id }: Row.Organization,
): Promise<void> {
  await ctx.db.$transaction(async (tx) => {
    await lockHistory(tx, id);
    await lockOrganization(tx, id);
    await forgetItsPeople(tx, id);
    await recordOrganizationDeletion(tx, actor, { at: ctx.clock.now(), organizationId: id });
    await eraseOrganization(ctx, tx, id);
  });
}

export async function deleteOrganization(
  ctx: Context,
  actor: Actor,
  ref: OrganizationRef,
): Promise<void> {
  const organization = await reachOrganization(ctx, actor, ref, 'manage_organizations');
  await removeOrganization(ctx, actor, organization);
}
