import { z } from 'zod';
import {
  authorizeKey,
  endpointScope,
  organizationScope,
  reachEndpoint,
  type Actor,
} from '@/lib/access';
import type { EndpointLabel, OrganizationLabel } from './history';
import { notFound } from '@/lib/values/refusal';
import { findDeliveryRow } from './deliveries/get-delivery';
import { parseInput, storableText } from '@/lib/values/parse-input';
import type { Product } from '@/lib/catalog';
import { containsText } from '@/lib/platform/database/contains-text';
import type { Context } from '@/lib/context';
import { historyQuery, idInput, optionalFilter } from './history-query';
import { labelRelations, toEndpointLabel, toOrganizationLabel } from './read-labels';
import { visibleProducts } from './visible-rows';

/** More would not make a usable menu. A part of the name narrows it down. */
const MAX_CHOICES = 300;

const choicesQuery = historyQuery.pick({ product: true, organization: true }).extend({
  endpoint: optionalFilter(idInput),
  delivery: optionalFilter(idInput),
});

export interface OrganizationChoices {
  /** The first by name. */
  items: OrganizationLabel[];
  total: number;
}

export interface FilterChoices {
  /** All that the actor can see. */
  products: Product[];
  organizations: OrganizationChoices;
  /** The organization that the filters name, or the actor's only one. */
  organization: OrganizationLabel | null;
  /** Those of that organization, or the one that the filters name. */
  endpoints: EndpointLabel[];
}

/**
 * Refuses filters that name what does not exist or is out of the actor's reach. The list would be
 * empty, and on a page that reads as "nothing was sent".
 */
export async function reachFiltered(ctx: Context, actor: Actor, query: unknown): Promise<void> {
  authorizeKey(actor, 'read');
  const { product, organization, endpoint, delivery } = parseInput(choicesQuery, query);

  if (product !== undefined) {
    const products = await visibleProducts(ctx, actor);
    if (!products.some(({ id }) => id === product)) throw notFound('product');
  }
  if (organization !== undefined) {
    const named = { productId: product, OR: [{ externalId: organization }, { uid: organization }] };
    const count = await ctx.db.organization.count({
      where: { AND: [organizationScope(actor), named] },
    });
    if (count === 0) throw notFound('organization');
  }
  if (endpoint !== undefined) {
    await reachEndpoint(ctx, actor, endpoint, 'read', { includeDeleted: true });
  }
  if (delivery !== undefined && (await findDeliveryRow(ctx.db, actor, delivery)) === null) {
    throw notFound('delivery');
  }
}

/** The organizations in reach that have `q` in their name or id. */
export async function listOrganizationChoices(
  ctx: Context,
  actor: Actor,
  query: unknown = {},
): Promise<OrganizationChoices> {
  authorizeKey(actor, 'read');
  const { q = '' } = parseInput(z.object({ q: optionalFilter(storableText) }), query);
  const part = containsText(q);
  const where = {
    ...organizationScope(actor),
    OR: [{ name: part }, { externalId: part }, { uid: part }],
  };
  const [organizations, total] = await Promise.all([
    ctx.db.organization.findMany({ where, orderBy: { name: 'asc' }, take: MAX_CHOICES }),
    ctx.db.organization.count({ where }),
  ]);
  return { items: organizations.map(toOrganizationLabel), total };
}

/** What the history's filters can be set to, always including what they are set to now. */
export async function listFilterChoices(
  ctx: Context,
  actor: Actor,
  query: unknown,
): Promise<FilterChoices> {
  authorizeKey(actor, 'read');
  const { product, organization: externalId, endpoint } = parseInput(choicesQuery, query);
  const [products, organizations] = await Promise.all([
    visibleProducts(ctx, actor),
    listOrganizationChoices(ctx, actor),
  ]);
  const hasOnlyOne = organizations.total === 1;
  const named = hasOnlyOne ? {} : { productId: product, externalId };
  const where = { AND: [organizationScope(actor), named] };
  const inView = await ctx.db.organization.findMany({ where, take: 2 });
  const sole =
    (hasOnlyOne || externalId !== undefined) && inView.length === 1 ? inView[0] : undefined;

  const endpoints = await ctx.db.endpoint.findMany({
    where: {
      ...endpointScope(actor),
      OR: [
        { organizationId: { in: sole ? [sole.id] : [] } },
        { id: { in: endpoint ? [endpoint] : [] } },
      ],
    },
    include: labelRelations,
    orderBy: [{ deletedAt: { sort: 'desc', nulls: 'first' } }, { id: 'asc' }],
  });

  return {
    products,
    organizations,
    organization: sole ? toOrganizationLabel(sole) : null,
    endpoints: endpoints.map(toEndpointLabel),
  };
}
