import { BellRing } from 'lucide-react';
import type { Metadata } from 'next';
import { getLocale, getTranslations } from 'next-intl/server';
import type { ReactNode } from 'react';
import { loadPage } from '@/app/_server/load-page';
import { RefreshPage } from '@/components/data/refresh-page';
import { Card } from '@/components/ui/card';
import { EmptyState } from '@/components/ui/empty-state';
import { PageHeader } from '@/components/ui/page-header';
import { listAlertEndpoints } from '@/lib/alerts';
import { listDeliveries } from '@/lib/history';
import { productChoices } from '../product-choices';
import { AlertEndpointCard } from './alert-endpoint-card';
import { NewAlertEndpoint } from './new-alert-endpoint';

const ENDPOINTS_SHOWN = 200;
const DELIVERIES_SHOWN = 10;

export async function generateMetadata(): Promise<Metadata> {
  return { title: (await getTranslations('alerts'))('title') };
}

export default async function AlertsPage(): Promise<ReactNode> {
  const t = await getTranslations('alerts');
  const { cards, products } = await loadPage(async (ctx, actor) => {
    const { items } = await listAlertEndpoints(ctx, actor, { limit: ENDPOINTS_SHOWN });
    const cards = [];
    for (const endpoint of items) {
      const query = { endpoint: endpoint.id, limit: DELIVERIES_SHOWN };
      cards.push({ endpoint, deliveries: (await listDeliveries(ctx, actor, query)).items });
    }
    return { cards, products: productChoices(ctx.products, await getLocale()) };
  });
  const nameOf = (id: string | null): string =>
    id === null ? t('allProducts') : (products.find((one) => one.id === id)?.name ?? id);

  return (
    <>
      <PageHeader
        title={t('title')}
        description={t('description')}
        actions={<NewAlertEndpoint products={products} />}
      />
      <RefreshPage />
      {cards.map((card) => (
        <AlertEndpointCard
          key={card.endpoint.id}
          {...card}
          watches={nameOf(card.endpoint.watches)}
        />
      ))}
      {cards.length === 0 && (
        <Card>
          <EmptyState icon={BellRing} title={t('none')}>
            {t('noneText')}
          </EmptyState>
        </Card>
      )}
    </>
  );
}
