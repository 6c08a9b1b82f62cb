import type { Metadata } from 'next';
import { getTranslations } from 'next-intl/server';
import type { ReactNode } from 'react';
import { loadPage } from '@/app/_server/load-page';
import { ButtonLink } from '@/components/ui/button';
import { Card, CardBody, CardHeader } from '@/components/ui/card';
import { withoutBody, withoutData } from '@/lib/history/history';
import { capitalize } from '@/lib/catalog/product-words';
import { withQuery } from '@/lib/values/with-query';
import { getDelivery } from '@/lib/history/deliveries/get-delivery';
import { listEvents } from '@/lib/history/events/list-events';
import { EventTable } from '../../_parts/event-table';
import { JsonBlock } from '../../_parts/json-block';
import { shortId } from '../../_parts/names';
import { productWords } from '../../_parts/product-words';
import { DeliveryProgress } from './delivery-progress';

const EVENTS_SHOWN = 10;

type Props = { params: Promise<{ id: string }> };

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  const t = await getTranslations('history.fields');
  return { title: `${t('delivery')} ${shortId((await params).id)}` };
}

export default async function DeliveryPage({ params }: Props): Promise<ReactNode> {
  const t = await getTranslations('history.delivery');
  const { id } = await params;
  const { delivery, events } = await loadPage(async (ctx, actor) => ({
    delivery: await getDelivery(ctx, actor, id),
    events: await listEvents(ctx, actor, { delivery: id, limit: EVENTS_SHOWN }),
  }));

  const { productId: product, externalId: organization } = delivery.organization;
  const { noun } = await productWords(product);
  const eventsTitle = capitalize(delivery.kind === 'event' ? noun.singular : noun.plural);
  const allEvents = events.nextCursor !== null && (
    <ButtonLink size="sm" href={withQuery('/events', { product, organization, delivery: id })}>
      {t('showAll')}
    </ButtonLink>
  );

  return (
    <>
      <DeliveryProgress first={withoutBody(delivery)} />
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
      {delivery.kind !== 'test' && (
        <Card>
          <CardHeader
            title={eventsTitle}
            description={
              events.items.length === 0 &&
              t(delivery.kind === 'summary' ? 'noneCounted' : 'eventsPruned')
            }
            actions={allEvents}
          />
          {events.items.length > 0 && (
            <EventTable
              label={eventsTitle}
              events={events.items.map(withoutData)}
              showOrganization={false}
            />
          )}
        </Card>
      )}
    </>
  );
}
