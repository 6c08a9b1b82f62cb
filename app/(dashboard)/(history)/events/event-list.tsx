'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { GET } from '@/app/api/reads/events/route';
import { REFRESH_MS, useRead } from '@/components/data/use-read';
import { Card } from '@/components/ui/card';
import { Notice } from '@/components/ui/notice';
import { Pager } from '@/components/ui/pager';
import { Time } from '@/components/ui/time';
import { ButtonLink } from '@/components/ui/button';
import { withQuery } from '@/lib/values/with-query';
import type { EventView, SearchedPage, WithoutData } from '@/lib/history';
import { EventTable } from '../_parts/event-table';
import { EmptyList, StaleNotice } from '../_parts/list-parts';
import type { ListQuery } from '../_parts/load-list';

interface EventListProps {
  label: string;
  query: ListQuery;
  firstPage: SearchedPage<WithoutData<EventView>>;
  showOrganization: boolean;
}

export function EventList({
  label,
  query,
  firstPage,
  showOrganization,
}: EventListProps): ReactNode {
  const t = useTranslations('history.events');
  const { data: page, isError } = useRead<typeof GET>('/api/reads/events', {
    query,
    initialData: firstPage,
    refetchInterval: REFRESH_MS,
  });
  const { nextCursor, searchedBackTo } = page;
  // With an endpoint chosen, the outcomes at the others would only mislead.
  const endpoint = query.endpoint?.trim().toLowerCase();
  const items = page.items.map((event) => ({
    ...event,
    outcomes: event.outcomes.filter(({ endpointId }) => !endpoint || endpointId === endpoint),
  }));

  return (
    <>
      <StaleNotice isStale={isError} />
      {searchedBackTo !== undefined && (
        <Notice
          title={t('cutShort')}
          actions={
            <ButtonLink size="sm" href={withQuery('/events', { ...query, cursor: nextCursor })}>
              {t('searchOn')}
            </ButtonLink>
          }
        >
          {t.rich('cutShortHint', {
            count: items.length,
            time: () => <Time value={searchedBackTo} />,
          })}
        </Notice>
      )}
      <Card>
        {items.length > 0 && (
          <EventTable label={label} events={items} showOrganization={showOrganization} />
        )}
        {items.length === 0 && nextCursor === null && (
          <EmptyList query={query} hint={t('emptyHint')} />
        )}
        <Pager nextCursor={nextCursor} />
      </Card>
    </>
  );
}
