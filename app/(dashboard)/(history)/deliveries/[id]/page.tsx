import type { Metadata } from 'next';
import { getTranslations } from 'next-intl/server';
import type { ReactNode } from 'react';
import { loadPage } from '@/app/_server/load-page';
import { Card, CardBody, CardHeader } from '@/components/ui/card';
import { getDeliveryReport, shortId, withoutBody } from '@/lib/history';
import { capitalize } from '@/lib/catalog';
import { JsonBlock } from '../../_parts/json-block';
import { productWords } from '../../_parts/product-words';
import { DeliveryProgress } from './delivery-progress';

type Props = { params: Promise<{ id: string }> };

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  const t = await getTranslations('history.fields');
  return { title: `${t('delivery')} ${shortId((await params).id)}` };
}

export default async function DeliveryPage({ params }: Props): Promise<ReactNode> {
  const t = await getTranslations('history.delivery');
  const { id } = await params;
  const delivery = await loadPage((ctx, actor) => getDeliveryReport(ctx, actor, id));
  const { noun } = await productWords(delivery.organization.productId);
  const eventsTitle = capitalize(delivery.kind === 'event' ? noun.singular : noun.plural);

  return (
    <DeliveryProgress first={withoutBody(delivery)} eventsTitle={eventsTitle}>
      <Card>
        <CardHeader
          title={t('body')}
          description={t(delivery.body === null ? 'bodyPruned' : 'bodyHint')}
        />
        {delivery.body !== null && (
          <CardBody>
            <JsonBlock
              label={t('bodyLabel', { bytes: Buffer.byteLength(delivery.body) })}
              json={delivery.body}
            />
          </CardBody>
        )}
      </Card>
    </DeliveryProgress>
  );
}
