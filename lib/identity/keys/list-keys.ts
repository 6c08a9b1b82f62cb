import type { Actor } from '@/lib/access/actor';
import { authorize } from '@/lib/access/permissions';
import type { OrganizationRef } from '@/lib/values/vocabulary';
import { reachOrganization } from '@/lib/access/reach';
import type { Context } from '@/lib/context';
import { toKeyView, type KeyView } from './key-view';

/** The keys confined to one organization or, without `ref`, all keys. Newest first. */
export async function listKeys(
  ctx: Context,
  actor: Actor,
  ref?: OrganizationRef,
): Promise<KeyView[]> {
  if (ref === undefined) authorize(actor, 'manage_installation');
  const organization =
    ref && (await reachOrganization(ctx, actor, ref, 'manage_organization_keys'));

  const keys = await ctx.db.apiKey.findMany({
    where: { organizationId: organization?.id },
    include: { organization: true },
    orderBy: [{ createdAt: 'desc' }, { id: 'desc' }],
  });
  return keys.map((key) => toKeyView(key, key.organization));
}
