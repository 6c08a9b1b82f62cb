import { Search } from 'lucide-react';
import type { Metadata } from 'next';
import { getTranslations } from 'next-intl/server';
import { redirect } from 'next/navigation';
import type { ReactNode } from 'react';
import { loadPage } from '@/app/_server/load-page';
import { queryOf, type QueryProps } from '@/app/_server/page-props';
import { RefreshPage } from '@/components/data/refresh-page';
import { Card, CardHeader } from '@/components/ui/card';
import { Code } from '@/components/ui/code-block';
import { EmptyState } from '@/components/ui/empty-state';
import { PageHeader } from '@/components/ui/page-header';
import { Pager } from '@/components/ui/pager';
import { activityPath, deliveryPath, eventPath } from '@/lib/values/paths';
import { capitalize } from '@/lib/catalog';
import { countHits, search, type Hits } from '@/lib/history';
import { DeliveryTable } from '../_parts/delivery-table';
import { EventTable } from '../_parts/event-table';
import { ListingCard, StaleNotice } from '../_parts/list-parts';
import { pluralFor } from '../_parts/product-words';
import { RefusedPublishes } from '../_parts/refused-table';
import { MissReasons } from './miss-reasons';
import { EndpointRows, FoundOrganization } from './found-organization';

export async function generateMetadata(): Promise<Metadata> {
  return { title: (await getTranslations('search'))('title') };
}

/** The page that answers the search, where only one thing was found. */
function answerPath(hits: Hits): string | undefined {
  if (countHits(hits) > 1) return undefined;
  return [
    ...hits.events.items.map(({ id }) => eventPath(id)),
    ...hits.deliveries.map(({ id }) => deliveryPath(id)),
    ...hits.endpoints.items.map(({ id }) => activityPath(id)),
  ][0];
}

async function FoundEvents({ events }: { events: Hits['events'] }): Promise<ReactNode> {
  const productIds = new Set(events.items.map((event) => event.organization.productId));
  const title = capitalize(await pluralFor([...productIds]));
  return (
    <Card>
      <CardHeader title={title} />
      <EventTable label={title} events={events.items} />
      <Pager nextCursor={events.nextCursor} />
    </Card>
  );
}

export default async function SearchPage(props: QueryProps): Promise<ReactNode> {
  const t = await getTranslations('search');
  const query = await queryOf(props);
  const { q = '', cursor } = query;
  const { hits, link, miss } = await loadPage((ctx, actor) => search(ctx, actor, query));

  if (q.trim() === '') {
    return (
      <Card>
        <EmptyState icon={Search} level={1} title={t('invitation')}>
          {t('invitationHint')}
        </EmptyState>
      </Card>
    );
  }
  if (link !== undefined) redirect(link);
  if (hits === null) return <MissReasons miss={miss} />;

  const path = cursor === undefined ? answerPath(hits) : undefined;
  if (path !== undefined) redirect(path);

  return (
    <>
      <PageHeader
        title={t('title')}
        description={t.rich('foundFor', { term: () => <Code>{hits.term}</Code> })}
      />
      <RefreshPage whenStale={<StaleNotice isStale />} />
      {hits.events.items.length > 0 && <FoundEvents events={hits.events} />}
      {hits.deliveries.length > 0 && (
        <Card>
          <DeliveryTable deliveries={hits.deliveries} />
        </Card>
      )}
      <ListingCard name="endpoints" title={t('endpoints')} listing={hits.endpoints}>
        <EndpointRows endpoints={hits.endpoints.items} withOrganization />
      </ListingCard>
      <ListingCard name="organizations" title={t('organizations')} listing={hits.organizations}>
        <div className="divide-y">
          {hits.organizations.items.map((hit) => (
            <FoundOrganization key={`${hit.productId}/${hit.externalId}`} organization={hit} />
          ))}
        </div>
      </ListingCard>
      {hits.refusedPublishes && <RefusedPublishes notes={hits.refusedPublishes} />}
    </>
  );
}
