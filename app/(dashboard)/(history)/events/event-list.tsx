'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { GET } from '@/app/api/reads/events/route';
import { REFRESH_MS, useRead } from '@/components/data/use-read';
import { Card } from '@/components/ui/card';
import { Pager } from '@/components/ui/pager';
import type { EventView, WithoutData } from '@/lib/history';
import type { Page } from '@/lib/values/page';
import { EventTable } from '../_parts/event-table';
import { EmptyList, StaleNotice } from '../_parts/list-parts';
import type { ListQuery } from '../_parts/load-list';

interface EventListProps {
  label: string;
  query: ListQuery;
  firstPage: Page<WithoutData<EventView>>;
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

  return (
    <>
      <StaleNotice isStale={isError} />
      <Card>
        {page.items.length === 0 ? (
          <EmptyList query={query} hint={t('emptyHint')} />
        ) : (
          <EventTable label={label} events={page.items} showOrganization={showOrganization} />
        )}
        <Pager nextCursor={page.nextCursor} />
      </Card>
    </>
  );
}
