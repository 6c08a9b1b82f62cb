import type { Actor } from './actor';
import { isUuid } from '@/lib/values/ids';
import { authorize, type Permission } from './permissions';
import { notFound } from '@/lib/values/refusal';
import { isOrganizationId, type OrganizationRef } from '@/lib/values/vocabulary';
import type { Row } from '@/lib/platform/database/database';
import type { Context } from '@/lib/context';
import { endpointScopeById, organizationScope, scopeOf } from './scope';
import type { Product } from '@/lib/catalog';

export type EndpointWithOrganization = Row.Endpoint & { organization: Row.Organization };

/** A key's role is the same everywhere, so one that falls short hears 403 whatever it asks for. */
export function authorizeKey(actor: Actor, permission: Permission): void {
  if (actor.kind === 'key') authorize(actor, permission);
}

export function reachProduct(
  ctx: Context,
  actor: Actor,
  id: string,
  permission: Permission,
): Product {
  authorize(actor, permission);
  const product = ctx.products.get(id);
  if (product === undefined || (scopeOf(actor).productId ?? id) !== id) throw notFound('product');
  return product;
}

/** Finds an organization by its id or uid within the actor's scope, and checks the permission in it. */
export async function reachOrganization(
  ctx: Context,
  actor: Actor,
  { productId, externalId }: OrganizationRef,
  permission: Permission,
): Promise<Row.Organization> {
  authorizeKey(actor, permission);
  if (!ctx.products.has(productId) || !isOrganizationId(externalId)) throw notFound('organization');

  const organization = await ctx.db.organization.findFirst({
    where: {
      AND: [{ productId, OR: [{ externalId }, { uid: externalId }] }, organizationScope(actor)],
    },
  });
  if (organization === null) throw notFound('organization');
  authorize(actor, permission, organization.id);
  return organization;
}

/** Finds an endpoint within the actor's scope, and checks the permission in its organization. */
export async function reachEndpoint(
  ctx: Context,
  actor: Actor,
  id: string,
  permission: Permission,
  { includeDeleted = false } = {},
): Promise<EndpointWithOrganization> {
  authorizeKey(actor, permission);
  if (!isUuid(id)) throw notFound('endpoint');

  const endpoint = await ctx.db.endpoint.findFirst({
    where: { id, deletedAt: includeDeleted ? undefined : null, ...endpointScopeById(actor) },
    include: { organization: true },
  });
  if (endpoint === null) throw notFound('endpoint');
  authorize(actor, permission, endpoint.organizationId);
  return endpoint;
}
