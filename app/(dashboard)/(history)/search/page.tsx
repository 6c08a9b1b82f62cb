import { Search } from 'lucide-react';
import type { Metadata } from 'next';
import { getTranslations } from 'next-intl/server';
import { redirect } from 'next/navigation';
import type { ReactNode } from 'react';
import { loadPage } from '@/app/_server/load-page';
import { queryOf, type QueryProps } from '@/app/_server/page-props';
import { ButtonLink } from '@/components/ui/button';
import { Card, CardHeader } from '@/components/ui/card';
import { Code } from '@/components/ui/code-block';
import { EmptyState } from '@/components/ui/empty-state';
import { PageHeader } from '@/components/ui/page-header';
import { activityPath, deliveryPath, eventPath } from '@/lib/values/paths';
import { capitalize } from '@/lib/catalog/product-words';
import { withQuery } from '@/lib/values/with-query';
import { countHits, search, type Hits } from '@/lib/history/search/search';
import { DeliveryTable } from '../_parts/delivery-table';
import { EventTable } from '../_parts/event-table';
import { pluralFor } from '../_parts/product-words';
import { RefusedPublishes } from '../_parts/refused-table';
import { MissReasons } from './miss-reasons';
import { EndpointRows, OrganizationCard } from './organization-card';

export async function generateMetadata(): Promise<Metadata> {
  return { title: (await getTranslations('search'))('title') };
}

/** The page that answers the search, where only one thing was found. */
function answerPath(hits: Hits): string | undefined {
  if (countHits(hits) > 1) return undefined;
  return [
    ...hits.events.map(({ id }) => eventPath(id)),
    ...hits.deliveries.map(({ id }) => deliveryPath(id)),
    ...hits.endpoints.map(({ id }) => activityPath(id)),
  ][0];
}

async function FoundEvents({ hits }: { hits: Hits }): Promise<ReactNode> {
  const t = await getTranslations('history.delivery');
  const productIds = new Set(hits.events.map((event) => event.organization.productId));
  const title = capitalize(await pluralFor([...productIds]));
  const all = hits.hasMoreEvents && (
    <ButtonLink size="sm" href={withQuery('/events', { reference: hits.term })}>
      {t('showAll')}
    </ButtonLink>
  );
  return (
    <Card>
      <CardHeader title={title} actions={all} />
      <EventTable label={title} events={hits.events} />
    </Card>
  );
}

export default async function SearchPage(props: QueryProps): Promise<ReactNode> {
  const t = await getTranslations('search');
  const { q = '' } = await queryOf(props);
  const { hits, miss } = await loadPage((ctx, actor) => search(ctx, actor, { q }));

  if (q.trim() === '') {
    return (
      <Card>
        <EmptyState icon={Search} level={1} title={t('invitation')}>
          {t('invitationHint')}
        </EmptyState>
      </Card>
    );
  }
  if (hits === null) return <MissReasons miss={miss} />;

  const path = answerPath(hits);
  if (path !== undefined) redirect(path);

  return (
    <>
      <PageHeader
        title={t('title')}
        description={t.rich('foundFor', { term: () => <Code>{hits.term}</Code> })}
      />
      {hits.events.length > 0 && <FoundEvents hits={hits} />}
      {hits.deliveries.length > 0 && (
        <Card>
          <DeliveryTable deliveries={hits.deliveries} />
        </Card>
      )}
      {hits.endpoints.length > 0 && (
        <Card>
          <EndpointRows endpoints={hits.endpoints} />
        </Card>
      )}
      {hits.organizations.map((hit) => (
        <OrganizationCard key={`${hit.productId}/${hit.externalId}`} organization={hit} />
      ))}
      <RefusedPublishes notes={hits.refusedPublishes} />
    </>
  );
}
