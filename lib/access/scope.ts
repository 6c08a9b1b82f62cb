// What an actor can reach, as part of a look-up. What lies outside answers 404, like what does not exist.
import type { Actor } from './actor';
import type { Environment } from '@/lib/values/vocabulary';
import type { Prisma } from '@/lib/platform/database/database';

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

export function organizationScope(actor: Actor): Prisma.OrganizationWhereInput {
  const { productId, organizationIds } = scopeOf(actor);
  return {
    productId: productId ?? undefined,
    id: organizationIds === null ? undefined : { in: organizationIds },
  };
}

export function endpointScope(actor: Actor): Prisma.EndpointWhereInput {
  return {
    environment: scopeOf(actor).environment ?? undefined,
    organization: organizationScope(actor),
  };
}
