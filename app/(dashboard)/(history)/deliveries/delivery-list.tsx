'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { GET } from '@/app/api/reads/deliveries/route';
import { REFRESH_MS, useRead } from '@/components/data/use-read';
import { Card } from '@/components/ui/card';
import { Pager } from '@/components/ui/pager';
import type { DeliveryView } from '@/lib/history';
import type { Page } from '@/lib/values/page';
import { DeliveryTable } from '../_parts/delivery-table';
import { EmptyList, StaleNotice } from '../_parts/list-parts';
import type { ListQuery } from '../_parts/load-list';

interface DeliveryListProps {
  query: ListQuery;
  firstPage: Page<DeliveryView>;
  showOrganization: boolean;
}

export function DeliveryList({ query, firstPage, showOrganization }: DeliveryListProps): ReactNode {
  const t = useTranslations('history.deliveries');
  const { data: page, isError } = useRead<typeof GET>('/api/reads/deliveries', {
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
          <DeliveryTable deliveries={page.items} showOrganization={showOrganization} />
        )}
        <Pager nextCursor={page.nextCursor} />
      </Card>
    </>
  );
}
