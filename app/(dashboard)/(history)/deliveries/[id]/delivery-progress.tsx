'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { GET } from '@/app/api/reads/delivery/route';
import { REFRESH_MS, useRead } from '@/components/data/use-read';
import { useOrganizationInSidebar } from '@/components/frame/frame-context';
import { ButtonLink } from '@/components/ui/button';
import { Card, CardBody, CardHeader } from '@/components/ui/card';
import { Fact, Facts } from '@/components/ui/facts';
import { PageHeader } from '@/components/ui/page-header';
import { StatusBadge } from '@/components/ui/status-badge';
import { DueTime, Time } from '@/components/ui/time';
import type { DeliveryReport, WithoutBody } from '@/lib/history';
import { historyPath } from '@/lib/values/paths';
import { withQuery } from '@/lib/values/with-query';
import { remedyForDelivery } from '@/lib/history/browser';
import { DeliverySentence } from '../../_parts/delivery-sentence';
import { EventTable } from '../../_parts/event-table';
import { IdLine } from '../../_parts/id-line';
import { StaleNotice } from '../../_parts/list-parts';
import { DeliveryTitle, EndpointLink, OrganizationLink } from '../../_parts/names';
import { RemedyLine } from '../../_parts/remedy';
import { SkipLine } from '../../_parts/turn';
import { Attempts } from './attempts';

type Delivery = WithoutBody<DeliveryReport>;

function DeliveryFacts({ delivery }: { delivery: Delivery }): ReactNode {
  const t = useTranslations('history.fields');
  const { windowFrom, windowTo, nextAttemptAt } = delivery;
  return (
    <Facts>
      <Fact label={t('organization')}>
        <OrganizationLink organization={delivery.organization} />
      </Fact>
      <Fact label={t('endpoint')}>
        <EndpointLink endpoint={delivery.endpoint} />
      </Fact>
      <Fact label={t('created')}>
        <Time value={delivery.createdAt} format="full" withUtc />
      </Fact>
      {windowFrom !== null && windowTo !== null && (
        <Fact label={t('window')}>
          <Time value={windowFrom} format="minute" /> – <Time value={windowTo} format="time" />
        </Fact>
      )}
      {nextAttemptAt !== null && (
        <Fact label={t('nextAttempt')}>
          <DueTime value={nextAttemptAt} />
        </Fact>
      )}
    </Facts>
  );
}

function CarriedEvents({ delivery, title }: { delivery: Delivery; title: string }): ReactNode {
  const t = useTranslations('history.delivery');
  const { id, kind, events, hasMoreEvents } = delivery;
  const { productId: product, externalId: organization } = delivery.organization;
  const all = hasMoreEvents && (
    <ButtonLink size="sm" href={withQuery('/events', { product, organization, delivery: id })}>
      {t('showAll')}
    </ButtonLink>
  );
  const whyNone = t(kind === 'summary' ? 'noneCounted' : 'eventsPruned');
  const howMany = hasMoreEvents && t('newestOnly', { count: events.length });

  return (
    <Card>
      <CardHeader
        title={title}
        description={events.length === 0 ? whyNone : howMany}
        actions={all}
      />
      {events.length > 0 && <EventTable label={title} events={events} showOrganization={false} />}
    </Card>
  );
}

interface DeliveryProgressProps {
  first: Delivery;
  eventsTitle: string;
  /** The body, which never changes. */
  children: ReactNode;
}

/** A delivery's page, which follows the delivery while it is open. */
export function DeliveryProgress({
  first,
  eventsTitle,
  children,
}: DeliveryProgressProps): ReactNode {
  const t = useTranslations('history.deliveries');
  const { data: delivery, isError } = useRead<typeof GET>('/api/reads/delivery', {
    query: { id: first.id },
    initialData: first,
    refetchInterval: REFRESH_MS,
  });
  useOrganizationInSidebar(first.organization);
  const remedy = remedyForDelivery(delivery);

  return (
    <>
      <PageHeader
        back={{ href: historyPath('deliveries', delivery.organization), label: t('title') }}
        title={<DeliveryTitle delivery={delivery} />}
        badge={<StatusBadge status={delivery.status} />}
        description={<IdLine id={delivery.id} />}
      />
      <StaleNotice isStale={isError} />
      <Card>
        <CardBody className="border-b">
          <p aria-live="polite" className="text-base font-medium">
            <DeliverySentence delivery={delivery} attempts={delivery.attempts} />
          </p>
          <SkipLine waitsFor={delivery.waitsFor} maySkip={delivery.mayManage} />
          {remedy !== null && (
            <RemedyLine
              remedy={remedy}
              rights={delivery}
              endpoint={delivery.endpoint}
              delivery={delivery}
              lostSince={delivery.createdAt}
            />
          )}
        </CardBody>
        <CardBody>
          <DeliveryFacts delivery={delivery} />
        </CardBody>
      </Card>
      {delivery.attempts.length > 0 && <Attempts attempts={delivery.attempts} />}
      {children}
      {delivery.kind !== 'test' && <CarriedEvents delivery={delivery} title={eventsTitle} />}
    </>
  );
}
