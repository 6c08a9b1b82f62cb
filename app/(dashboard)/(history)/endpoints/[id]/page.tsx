import type { Metadata } from 'next';
import { getTranslations } from 'next-intl/server';
import type { ReactNode } from 'react';
import { loadPage } from '@/app/_server/load-page';
import { queryOf, type QueryProps } from '@/app/_server/page-props';
import { ButtonLink } from '@/components/ui/button';
import { Card, CardHeader } from '@/components/ui/card';
import { withQuery } from '@/lib/values/with-query';
import { listDeliveries } from '@/lib/history/deliveries/list-deliveries';
import { getEndpointActivity } from '@/lib/history/get-endpoint-activity';
import { DeliveryTable } from '../../_parts/delivery-table';
import { productWords } from '../../_parts/product-words';
import { ActivityCharts } from './activity-charts';

const DELIVERIES_SHOWN = 5;

type Props = QueryProps & { params: Promise<{ id: string }> };

export async function generateMetadata(): Promise<Metadata> {
  return { title: (await getTranslations('activity'))('title') };
}

export default async function EndpointPage(props: Props): Promise<ReactNode> {
  const t = await getTranslations();
  const { id } = await props.params;
  const query = await queryOf(props);
  const { activity, deliveries } = await loadPage(async (ctx, actor) => ({
    activity: await getEndpointActivity(ctx, actor, id, query),
    deliveries: await listDeliveries(ctx, actor, { endpoint: id, limit: DELIVERIES_SHOWN }),
  }));
  const { productId: product, externalId: organization } = activity.endpoint.organization;
  const { noun } = await productWords(product);
  const history = withQuery('/deliveries', { product, organization, endpoint: id });

  return (
    <>
      <ActivityCharts first={activity} plural={noun.plural} />
      {deliveries.items.length > 0 && (
        <Card>
          <CardHeader
            title={t('activity.latest')}
            actions={
              <ButtonLink size="sm" href={history}>
                {t('history.delivery.showAll')}
              </ButtonLink>
            }
          />
          <DeliveryTable
            deliveries={deliveries.items}
            showOrganization={false}
            showEndpoint={false}
          />
        </Card>
      )}
    </>
  );
}
