import type { Actor } from '@/lib/access/actor';
import type { EndpointLabel, OrganizationLabel } from './history';
import { parseInput } from '@/lib/values/parse-input';
import type { Product } from '@/lib/catalog/product';
import { authorizeKey } from '@/lib/access/reach';
import { endpointScope, organizationScope } from '@/lib/access/scope';
import type { Context } from '@/lib/context';
import { historyQuery, idInput, optionalFilter } from './history-query';
import { labelRelations, toEndpointLabel, toOrganizationLabel } from './read-labels';
import { visibleProducts } from './visible-products';

/** More would not make a usable menu. Search leads to the rest. */
const MAX_CHOICES = 300;

const choicesQuery = historyQuery
  .pick({ product: true, organization: true })
  .extend({ endpoint: optionalFilter(idInput) });

export interface FilterChoices {
  /** All that the actor can see. */
  products: Product[];
  organizations: OrganizationLabel[];
  /** Those of the chosen organization, or of the only one. */
  endpoints: EndpointLabel[];
}

/** What the history's filters can be set to, always including what they are set to now. */
export async function listFilterChoices(
  ctx: Context,
  actor: Actor,
  query: unknown,
): Promise<FilterChoices> {
  authorizeKey(actor, 'read');
  const { product, organization, endpoint } = parseInput(choicesQuery, query);
  const inScope = organizationScope(actor);
  const isChosen = { AND: [inScope, { productId: product, externalId: organization }] };

  const [products, first, chosen] = await Promise.all([
    visibleProducts(ctx, actor),
    ctx.db.organization.findMany({ where: inScope, orderBy: { name: 'asc' }, take: MAX_CHOICES }),
    organization === undefined ? [] : ctx.db.organization.findMany({ where: isChosen }),
  ]);
  const organizations = [...first, ...chosen.filter(({ id }) => !first.some((o) => o.id === id))];

  const ownerIds = (first.length === 1 ? first : chosen).map(({ id }) => id);
  const endpoints = await ctx.db.endpoint.findMany({
    where: {
      ...endpointScope(actor),
      OR: [{ organizationId: { in: ownerIds } }, { id: { in: endpoint ? [endpoint] : [] } }],
    },
    include: labelRelations,
    orderBy: [{ deletedAt: { sort: 'desc', nulls: 'first' } }, { id: 'asc' }],
    take: MAX_CHOICES,
  });

  return {
    products,
    organizations: organizations.map(toOrganizationLabel),
    endpoints: endpoints.map(toEndpointLabel),
  };
}
