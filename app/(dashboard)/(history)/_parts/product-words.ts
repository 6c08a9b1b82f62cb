import { getLocale, getTranslations } from 'next-intl/server';
import { appContext } from '@/app/_server/context';
import { nounOf, planName, productById, type Noun } from '@/lib/catalog';

/** What the browser needs of a product, in the viewer's language. */
export interface ProductWords {
  id: string;
  name: string;
  noun: Noun;
  planNames: Record<string, string>;
  timeoutSeconds: number;
}

export async function productWords(productId: string): Promise<ProductWords> {
  const locale = await getLocale();
  const product = productById(appContext().products, productId);
  const plans = [...product.plans.keys()].map(
    (plan) => [plan, planName(product, locale, plan)] as const,
  );
  return {
    id: product.id,
    name: product.name,
    noun: nounOf(product, locale),
    planNames: Object.fromEntries(plans),
    timeoutSeconds: product.timeoutSeconds,
  };
}

/** The plural noun of the one product in view, or the general one. */
export async function pluralFor(productIds: readonly string[]): Promise<string> {
  const [only, ...others] = productIds;
  if (only !== undefined && others.length === 0) return (await productWords(only)).noun.plural;
  return (await getTranslations('history.events'))('plural');
}
