import { planName, type Products } from '@/lib/catalog';
import type { Environment } from '@/lib/values/vocabulary';

/** What a form in the browser needs to know of a product. */
export interface ProductChoice {
  id: string;
  name: string;
  environments: readonly Environment[];
  plans: { id: string; name: string; limit: number | null }[];
}

export function productChoices(products: Products, locale: string): ProductChoice[] {
  return [...products.values()].map((product) => ({
    id: product.id,
    name: product.name,
    environments: product.environments,
    plans: [...product.plans].map(([id, limit]) => ({
      id,
      limit,
      name: planName(product, locale, id),
    })),
  }));
}
