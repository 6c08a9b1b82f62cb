import type { Metadata } from 'next';
import { getTranslations } from 'next-intl/server';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { loadPage } from '@/app/_server/load-page';
import { queryOf, type QueryProps } from '@/app/_server/page-props';
import { Code } from '@/components/ui/code-block';
import { Notice } from '@/components/ui/notice';
import { PageHeader } from '@/components/ui/page-header';
import { listEvents, shortId, visibleProducts, withoutData } from '@/lib/history';
import { deliveryPath } from '@/lib/values/paths';
import { capitalize, typesInHistory } from '@/lib/catalog';
import { listRecentOperations, offeredKinds } from '@/lib/operations';
import { OperationMenu } from '../_operations/operation-menu';
import { RecentOperations } from '../_operations/operation-progress';
import { Filters } from '../_parts/filters';
import { BadFilter, ListActions } from '../_parts/list-parts';
import { loadList } from '../_parts/load-list';
import { pluralFor } from '../_parts/product-words';
import { EventList } from './event-list';

export async function generateMetadata(props: QueryProps): Promise<Metadata> {
  const { product } = await queryOf(props);
  const ids = (await loadPage(visibleProducts)).map(({ id }) => id);
  return { title: capitalize(await pluralFor(ids.filter((id) => id === (product ?? id)))) };
}

export default async function EventsPage(props: QueryProps): Promise<ReactNode> {
  const t = await getTranslations('history.events');
  const query = await queryOf(props);
  const list = await loadList(
    { path: '/events', read: listEvents, typesOf: typesInHistory },
    query,
  );
  if ('badFilter' in list) return <BadFilter path="/events" name={list.badFilter} />;

  const { page, choices, products } = list;
  const { delivery, reference } = query;
  const title = capitalize(await pluralFor(products.map(({ id }) => id)));
  // An owner's only organization is in view without being named in the URL.
  const sole = choices.organization;
  const inView = {
    ...query,
    ...(sole && { product: sole.productId, organization: sole.externalId }),
  };
  const place = { product: inView.product, organization: inView.organization };
  const { kinds, operations } = await loadPage(async (ctx, actor) => ({
    kinds: offeredKinds(actor),
    operations: await listRecentOperations(ctx, actor, place),
  }));

  return (
    <>
      <PageHeader
        title={title}
        description={t('description')}
        actions={
          <>
            <ListActions path="/events" query={query} />
            <OperationMenu kinds={kinds} query={inView} endpoints={choices.endpoints} />
          </>
        }
      />
      <Filters list="events" query={query} choices={choices} />
      {delivery !== undefined && (
        <Notice>
          {t.rich('onlyDelivery', {
            delivery: () => (
              <Link href={deliveryPath(delivery)} className="link">
                {shortId(delivery)}
              </Link>
            ),
          })}
        </Notice>
      )}
      {reference !== undefined && (
        <Notice>{t.rich('onlyReference', { reference: () => <Code>{reference}</Code> })}</Notice>
      )}
      <RecentOperations query={place} first={operations} />
      <EventList
        label={title}
        query={query}
        firstPage={{ ...page, items: page.items.map(withoutData) }}
        showOrganization={choices.organization === null}
      />
    </>
  );
}
