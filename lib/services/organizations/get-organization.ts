import type { Actor } from '@/lib/domain/actor';
import type { OrganizationRef } from '@/lib/domain/vocabulary';
import { reachOrganization } from '../access/reach';
import type { Context } from '../context';
import { toOrganizationView, type OrganizationView } from './organization-view';

export async function getOrganization(
  ctx: Context,
  actor: Actor,
  ref: OrganizationRef,
): Promise<OrganizationView> {
  return toOrganizationView(await reachOrganization(ctx, actor, ref, 'read'));
}
