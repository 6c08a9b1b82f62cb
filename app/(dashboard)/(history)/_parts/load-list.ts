import { redirect } from 'next/navigation';
import { loadPage } from '@/app/_server/load-page';
import type { Actor } from '@/lib/access';
import type { Page } from '@/lib/values/page';
import type { Product } from '@/lib/catalog';
import { isRefusal } from '@/lib/values/refusal';
import { withQuery } from '@/lib/values/with-query';
import type { Context } from '@/lib/context';
import { listFilterChoices, reachFiltered, type FilterChoices } from '@/lib/history';

export type ListQuery = Record<string, string>;

export interface Choices extends Omit<FilterChoices, 'products'> {
  products: { id: string; name: string }[];
  types: string[];
}

export interface LoadedList<Item> {
  page: Page<Item>;
  choices: Choices;
  /** Those that the filters leave in view. */
  products: Product[];
}

interface List<Item> {
  path: string;
  read: (ctx: Context, actor: Actor, query: unknown) => Promise<Page<Item>>;
  typesOf: (product: Product) => string[];
}

/** Names the filter that a service has refused. Any other error is thrown on. */
export function badFilterOf(error: unknown): { badFilter: string } {
  if (!isRefusal(error) || error.code !== 'invalid_request') throw error;
  return { badFilter: error.details.field ?? '' };
}

/** Reads a list with its filters' choices, or names the filter in the URL that makes no sense. */
export function loadList<Item extends { type: string }>(
  { path, read, typesOf }: List<Item>,
  query: ListQuery,
): Promise<LoadedList<Item> | { badFilter: string }> {
  return loadPage(async (ctx, actor) => {
    try {
      await reachFiltered(ctx, actor, query);
      const { products, ...rest } = await listFilterChoices(ctx, actor, query);
      const productId = rest.organization?.productId ?? query.product;
      const inView = products.filter(({ id }) => id === (productId ?? id));
      const types = [...new Set(inView.flatMap(typesOf))];

      // Another product's type matches nothing here. One that no product has any more still may.
      const otherTypes = [...ctx.products.values()]
        .flatMap(typesOf)
        .filter((type) => !types.includes(type));
      const takesAnyType = inView.some(({ svixApi }) => svixApi);
      if (!takesAnyType && otherTypes.includes(query.type ?? ''))
        redirect(withQuery(path, { ...query, type: null }));

      const page = await read(ctx, actor, query);
      const seenTypes = takesAnyType ? page.items.map(({ type }) => type) : [];
      const choices = {
        ...rest,
        types: [...new Set([...types, ...seenTypes])],
        products: products.map(({ id, name }) => ({ id, name })),
      };
      return { page, choices, products: inView };
    } catch (error) {
      return badFilterOf(error);
    }
  });
}
