import type { Metadata } from 'next';
import { getLocale, getTranslations } from 'next-intl/server';
import type { ReactNode } from 'react';
import { appContext } from '@/app/_server/context';
import { loadPage } from '@/app/_server/load-page';
import { Badge } from '@/components/ui/badge';
import { Card, CardBody, CardHeader } from '@/components/ui/card';
import { Code } from '@/components/ui/code-block';
import { Fact, Facts } from '@/components/ui/facts';
import { PageHeader } from '@/components/ui/page-header';
import { Time } from '@/components/ui/time';
import { getEvent, withoutData } from '@/lib/history';
import { historyPath } from '@/lib/values/paths';
import { capitalize, productById, typeDescription } from '@/lib/catalog';
import { IdLine } from '../../_parts/id-line';
import { JsonBlock } from '../../_parts/json-block';
import { OrganizationLink } from '../../_parts/names';
import { productWords } from '../../_parts/product-words';
import { EventProgress } from './event-progress';

type Props = { params: Promise<{ id: string }> };

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: (await params).id };
}

export default async function EventPage({ params }: Props): Promise<ReactNode> {
  const t = await getTranslations();
  const { id } = await params;
  const event = await loadPage((ctx, actor) => getEvent(ctx, actor, id));
  const { organization, references, idempotencyKey } = event;
  const words = await productWords(organization.productId);
  const product = productById(appContext().products, organization.productId);

  return (
    <>
      <PageHeader
        back={{ href: historyPath('events', organization), label: capitalize(words.noun.plural) }}
        title={event.type}
        badge={event.environment === 'test' && <Badge>{t('common.environment.test')}</Badge>}
        description={<IdLine id={event.id} />}
      />
      <Facts>
        <Fact label={t('history.fields.organization')}>
          <OrganizationLink organization={organization} />
        </Fact>
        {references.length > 0 && (
          <Fact label={t('history.fields.reference')}>
            <Code>{references.join(', ')}</Code>
          </Fact>
        )}
        {event.channels.length > 0 && (
          <Fact label={t('history.fields.channels')}>
            <Code>{event.channels.join(', ')}</Code>
          </Fact>
        )}
        <Fact label={t('history.fields.received')}>
          <Time value={event.receivedAt} format="full" withUtc />
        </Fact>
        {event.orderingKey !== null && (
          <Fact label={t('ordering.key')}>
            <Code>{event.orderingKey}</Code>
          </Fact>
        )}
        {idempotencyKey !== null && (
          <Fact label={t('history.fields.idempotencyKey')}>
            <Code>{idempotencyKey}</Code>
          </Fact>
        )}
      </Facts>
      <EventProgress first={withoutData(event)} planNames={words.planNames} />
      <Card>
        <CardHeader
          title={t('history.event.data')}
          description={typeDescription(product, await getLocale(), event.type)}
        />
        <CardBody>
          {event.erased === null ? (
            <JsonBlock label="data" json={event.data} />
          ) : (
            <p className="text-muted">{t('history.event.erased')}</p>
          )}
        </CardBody>
      </Card>
    </>
  );
}
