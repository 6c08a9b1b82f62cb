// What an actor can reach, as part of a look-up. What lies outside answers 404, like what does not exist.
import type { Actor } from './actor';
import type { Environment } from '@/lib/values/vocabulary';
import type { Prisma } from '@/lib/platform/database/database';
import { ALERT_PRODUCT_ID } from '@/lib/values/alerts';

/** Null means no bound. */
export interface Scope {
  productId: string | null;
  environment: Environment | null;
  organizationIds: number[] | null;
}

const everything: Scope = { productId: null, environment: null, organizationIds: null };

export function scopeOf(actor: Actor): Scope {
  switch (actor.kind) {
    case 'system':
      return everything;
    case 'user':
      if (actor.staffRole !== null) return everything;
      return { ...everything, organizationIds: [...actor.memberships.keys()] };
    case 'portal':
      return { ...everything, organizationIds: [actor.organizationId] };
    case 'key':
      return {
        productId: actor.productId,
        environment: actor.environment,
        organizationIds: actor.organizationId === null ? null : [actor.organizationId],
      };
  }
}

/** The internal organizations, which own the alert endpoints, are in no list and no count. */
export const isCustomer = { productId: { not: ALERT_PRODUCT_ID } };

export function organizationScope(actor: Actor): Prisma.OrganizationWhereInput {
  const { productId, organizationIds } = scopeOf(actor);
  return {
    productId: productId ?? isCustomer.productId,
    id: organizationIds === null ? undefined : { in: organizationIds },
  };
}

export function endpointScope(actor: Actor): Prisma.EndpointWhereInput {
  return {
    environment: scopeOf(actor).environment ?? undefined,
    organization: organizationScope(actor),
  };
}

/** For a look-up by id, with which staff also reach the alert endpoints and their history. */
export function organizationScopeById(actor: Actor): Prisma.OrganizationWhereInput {
  return { ...organizationScope(actor), productId: scopeOf(actor).productId ?? undefined };
}

export function endpointScopeById(actor: Actor): Prisma.EndpointWhereInput {
  return { ...endpointScope(actor), organization: organizationScopeById(actor) };
}
