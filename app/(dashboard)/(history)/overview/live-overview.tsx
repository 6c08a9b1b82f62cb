'use client';

import { CircleCheck } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { GET } from '@/app/api/reads/overview/route';
import { REFRESH_MS, useRead } from '@/components/data/use-read';
import { Card } from '@/components/ui/card';
import { EmptyState } from '@/components/ui/empty-state';
import type { Overview, Traffic } from '@/lib/overview';
import { StaleNotice } from '../_parts/list-parts';
import type { ProductWords } from '../_parts/product-words';
import { RefusedPublishes } from '../_parts/refused-table';
import { QueueFigures } from './queue-figures';
import { OrganizationsAtLimit, TroubledEndpoints } from './trouble';
import { PausedEndpoints } from './paused-endpoints';
import { TrafficCharts } from './traffic-charts';

function NoTrouble(): ReactNode {
  const t = useTranslations('overview');
  return (
    <Card>
      <EmptyState icon={CircleCheck} title={t('calm')}>
        {t('calmHint')}
      </EmptyState>
    </Card>
  );
}

export function LiveOverview({
  query,
  first,
  traffic,
  products,
}: {
  query: Record<string, string>;
  first: Overview;
  traffic: Traffic;
  products: ProductWords[];
}): ReactNode {
  const { data: overview, isError } = useRead<typeof GET>('/api/reads/overview', {
    query,
    initialData: first,
    refetchInterval: REFRESH_MS,
  });
  const { failing, paused, atLimit, queue } = overview;
  const isCalm =
    failing.total + paused.total + atLimit.total === 0 && queue.networkDownSince === null;

  return (
    <>
      <StaleNotice isStale={isError} />
      <QueueFigures overview={overview} />
      <TrafficCharts first={traffic} isQuiet={isError} />
      {isCalm && <NoTrouble />}
      <TroubledEndpoints kind="failing" listing={failing} products={products} />
      <PausedEndpoints overview={overview} products={products} />
      <OrganizationsAtLimit listing={atLimit} products={products} />
      <RefusedPublishes notes={overview.refusedPublishes} />
    </>
  );
}
