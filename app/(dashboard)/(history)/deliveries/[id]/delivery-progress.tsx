'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { GET } from '@/app/api/reads/delivery/route';
import { useRead } from '@/components/data/use-read';
import { Card, CardBody } from '@/components/ui/card';
import { Fact, Facts } from '@/components/ui/facts';
import { PageHeader } from '@/components/ui/page-header';
import { StatusBadge } from '@/components/ui/status-badge';
import { DueTime, Time } from '@/components/ui/time';
import type { WithoutBody } from '@/lib/history/history';
import { historyPath } from '@/lib/values/paths';
import { remedyForDelivery } from '@/lib/history/remedy';
import type { DeliveryDetail } from '@/lib/history/deliveries/get-delivery';
import { DeliverySentence } from '../../_parts/delivery-sentence';
import { IdLine } from '../../_parts/id-line';
import { REFRESH_MS, StaleNotice } from '../../_parts/list-parts';
import { DeliveryTitle, EndpointLink, OrganizationLink } from '../../_parts/names';
import { RemedyLine } from '../../_parts/remedy';
import { Attempts } from './attempts';

type Delivery = WithoutBody<DeliveryDetail>;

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

/** The part of a delivery's page that changes while it is open. */
export function DeliveryProgress({ first }: { first: Delivery }): ReactNode {
  const t = useTranslations('history.deliveries');
  const { data: delivery, isError } = useRead<typeof GET>('/api/reads/delivery', {
    query: { id: first.id },
    initialData: first,
    refetchInterval: REFRESH_MS,
  });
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
    </>
  );
}
