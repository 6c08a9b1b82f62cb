'use client';

import { useTranslations } from 'next-intl';
import Link from 'next/link';
import type { ReactNode } from 'react';
import type { GET } from '@/app/api/reads/event/route';
import { REFRESH_MS, useRead } from '@/components/data/use-read';
import { useOrganizationInSidebar } from '@/components/frame/frame-context';
import { ButtonLink } from '@/components/ui/button';
import { Card, CardBody, CardHeader } from '@/components/ui/card';
import type { EventDetail, OutcomeView, WithoutData } from '@/lib/history';
import { deliveryPath, organizationPath } from '@/lib/values/paths';
import { remedyForOutcome, timelineOf } from '@/lib/history/browser';
import { ReplayList } from '../../_operations/replay-list';
import { AttemptResult } from '../../_parts/attempt-result';
import { StaleNotice } from '../../_parts/list-parts';
import { EndpointLink } from '../../_parts/names';
import { OutcomeBadge } from '../../_parts/outcome-badge';
import { RemedyLine } from '../../_parts/remedy';
import { SkipLine } from '../../_parts/turn';
import { OutcomeSentence, type OutcomeProps } from './outcome-sentence';
import { Timeline } from './timeline';

type Event = WithoutData<EventDetail>;

/** An endpoint that was never meant to get the event is rarely the one that is asked about. */
function wasPassedOver({ outcome }: OutcomeView): number {
  return Number(['not_subscribed', 'filtered', 'other_environment'].includes(outcome));
}

function OutcomeItem(props: OutcomeProps): ReactNode {
  const t = useTranslations('outcomes');
  const { event, view } = props;
  const { outcome, endpoint, delivery } = view;
  const isFilteredNow = event.filteredNow.includes(endpoint.id);
  const remedy =
    event.withdrawn === null ? remedyForOutcome(view, event.type, isFilteredNow) : null;
  const lostSince =
    view.since !== null && view.since < event.receivedAt ? view.since : event.receivedAt;

  return (
    <li data-outcome={outcome} className="px-4 py-4 sm:px-5">
      <div className="mb-2 flex flex-wrap items-baseline gap-x-3 gap-y-1">
        <OutcomeBadge outcome={outcome} />
        <EndpointLink endpoint={endpoint} />
        {delivery !== null && (
          <Link href={deliveryPath(delivery.id)} prefetch={false} className="link sm:ml-auto">
            {t('viewDelivery')}
          </Link>
        )}
      </div>
      <p aria-live="polite" className="text-base font-medium wrap-anywhere">
        <OutcomeSentence {...props} />
      </p>
      {delivery?.lastAttempt?.cause && (
        <p className="mt-1">
          <AttemptResult attempt={delivery.lastAttempt} />.
        </p>
      )}
      <SkipLine waitsFor={view.waitsFor} maySkip={event.mayManage} />
      {remedy !== null && (
        <RemedyLine
          remedy={remedy}
          rights={event}
          endpoint={endpoint}
          delivery={delivery}
          lostSince={lostSince}
        />
      )}
    </li>
  );
}

function NoEndpoints({ event }: { event: Event }): ReactNode {
  const t = useTranslations('outcomes');
  return (
    <CardBody>
      <p className="text-base font-medium">{t('noEndpoints')}</p>
      <div className="mt-1 flex flex-wrap items-center gap-x-4 gap-y-2">
        <p className="grow basis-64 text-muted">{t('noEndpointsRemedy')}</p>
        <ButtonLink size="sm" href={organizationPath(event.organization, 'setup')}>
          {t('actions.openSetup')}
        </ButtonLink>
      </div>
    </CardBody>
  );
}

/** The part of an event's page that changes while it is open. */
export function EventProgress(props: {
  first: Event;
  planNames: Record<string, string>;
}): ReactNode {
  const t = useTranslations('history.event');
  const { data: event, isError } = useRead<typeof GET>('/api/reads/event', {
    query: { id: props.first.id },
    initialData: props.first,
    refetchInterval: REFRESH_MS,
  });
  useOrganizationInSidebar(event.organization);
  const outcomes = event.outcomes.toSorted((a, b) => wasPassedOver(a) - wasPassedOver(b));

  return (
    <>
      <StaleNotice isStale={isError} />
      <Card>
        <CardHeader title={t('outcomes')} />
        {outcomes.length === 0 ? (
          <NoEndpoints event={event} />
        ) : (
          <ul className="divide-y">
            {outcomes.map((view) => (
              <OutcomeItem
                key={view.endpointId}
                event={event}
                view={view}
                planNames={props.planNames}
              />
            ))}
          </ul>
        )}
      </Card>
      <ReplayList replays={event.replays} attempts={event.attempts} />
      <Timeline steps={timelineOf(event, event.attempts)} />
    </>
  );
}
