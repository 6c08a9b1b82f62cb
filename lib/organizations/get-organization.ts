import type { Actor } from '@/lib/access/actor';
import type { OrganizationRef } from '@/lib/values/vocabulary';
import { reachOrganization } from '@/lib/access/reach';
import type { Context } from '@/lib/context';
import { toOrganizationView, type OrganizationView } from './organization-view';

export async function getOrganization(
  ctx: Context,
  actor: Actor,
  ref: OrganizationRef,
): Promise<OrganizationView> {
  return toOrganizationView(await reachOrganization(ctx, actor, ref, 'read'));
}
