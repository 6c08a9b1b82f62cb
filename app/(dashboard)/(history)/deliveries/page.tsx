import type { Metadata } from 'next';
import { getTranslations } from 'next-intl/server';
import type { ReactNode } from 'react';
import { queryOf, type QueryProps } from '@/app/_server/page-props';
import { PageHeader } from '@/components/ui/page-header';
import { kindOfMode, PING_TYPE } from '@/lib/values/vocabulary';
import { typesInHistory, type Product } from '@/lib/catalog';
import { listDeliveries } from '@/lib/history';
import { Filters } from '../_parts/filters';
import { BadFilter, ListActions } from '../_parts/list-parts';
import { loadList } from '../_parts/load-list';
import { DeliveryList } from './delivery-list';

export async function generateMetadata(): Promise<Metadata> {
  return { title: (await getTranslations('history.deliveries'))('title') };
}

/** Each `type` that a body of this product can have. */
function bodyTypesOf(product: Product): string[] {
  const { modes, noun } = product;
  const byMode = {
    event: [...typesInHistory(product), PING_TYPE],
    batch: [noun.plural, 'test'],
    summary: ['summary', 'test'],
  };
  return modes.flatMap((mode) => byMode[kindOfMode(mode)]);
}

export default async function DeliveriesPage(props: QueryProps): Promise<ReactNode> {
  const t = await getTranslations('history.deliveries');
  const query = await queryOf(props);
  const list = await loadList(
    { path: '/deliveries', read: listDeliveries, typesOf: bodyTypesOf },
    query,
  );
  if ('badFilter' in list) return <BadFilter path="/deliveries" name={list.badFilter} />;

  const { page, choices } = list;
  return (
    <>
      <PageHeader
        title={t('title')}
        description={t('description')}
        actions={<ListActions path="/deliveries" query={query} />}
      />
      <Filters list="deliveries" query={query} choices={choices} />
      <DeliveryList
        query={query}
        firstPage={page}
        showOrganization={choices.organization === null}
      />
    </>
  );
}
