import { loadPage } from '@/app/_server/load-page';
import type { Actor } from '@/lib/access/actor';
import type { EndpointLabel, OrganizationLabel } from '@/lib/history/history';
import type { Page } from '@/lib/values/page';
import type { Product } from '@/lib/catalog/product';
import { isRefusal } from '@/lib/values/refusal';
import type { Context } from '@/lib/context';
import { listFilterChoices } from '@/lib/history/list-filter-choices';

export type ListQuery = Record<string, string>;

export interface Choices {
  products: { id: string; name: string }[];
  organizations: OrganizationLabel[];
  endpoints: EndpointLabel[];
}

export interface LoadedList<Item> {
  page: Page<Item>;
  choices: Choices;
  /** Those that the filters leave in view. */
  products: Product[];
  /** The organization that the filters name, or the viewer's only one. */
  organization: OrganizationLabel | null;
}

type List<Item> = (ctx: Context, actor: Actor, query: unknown) => Promise<Page<Item>>;

function soleOrganization(choices: Choices, query: ListQuery): OrganizationLabel | null {
  const candidates = choices.organizations.filter(
    ({ productId, externalId }) =>
      productId === (query.product ?? productId) &&
      externalId === (query.organization ?? externalId),
  );
  const isNamed = query.organization !== undefined || choices.organizations.length === 1;
  return isNamed && candidates.length === 1 ? (candidates[0] ?? null) : null;
}

/** Reads a list with its filters' choices, or names the filter in the URL that makes no sense. */
export function loadList<Item>(
  list: List<Item>,
  query: ListQuery,
): Promise<LoadedList<Item> | { badFilter: string }> {
  return loadPage(async (ctx, actor) => {
    try {
      const page = await list(ctx, actor, query);
      const { products, ...rest } = await listFilterChoices(ctx, actor, query);
      const choices = { ...rest, products: products.map(({ id, name }) => ({ id, name })) };
      const organization = soleOrganization(choices, query);
      const productId = organization?.productId ?? query.product;
      const inView = products.filter(({ id }) => id === (productId ?? id));
      return { page, choices, organization, products: inView };
    } catch (error) {
      if (!isRefusal(error) || error.code !== 'invalid_request') throw error;
      return { badFilter: error.details.field ?? '' };
    }
  });
}
