import type { Metadata } from 'next';
import { getTranslations } from 'next-intl/server';
import type { ReactNode } from 'react';
import { appContext } from '@/app/_server/context';
import { loadPage } from '@/app/_server/load-page';
import { queryOf, type QueryProps } from '@/app/_server/page-props';
import { RefreshPage } from '@/components/data/refresh-page';
import { PageHeader } from '@/components/ui/page-header';
import { getOverview, getTraffic } from '@/lib/overview';
import { FirstSteps } from '../../admin/first-steps';
import { productWords } from '../_parts/product-words';
import { LiveOverview } from './live-overview';
import { RangeLinks } from '@/components/charts/range-links';
import { chartRanges } from '@/lib/history';
import { withQuery } from '@/lib/values/with-query';

export async function generateMetadata(): Promise<Metadata> {
  return { title: (await getTranslations('overview'))('title') };
}

export default async function OverviewPage(props: QueryProps): Promise<ReactNode> {
  const t = await getTranslations('overview');
  const query = await queryOf(props);
  const [overview, traffic] = await loadPage((ctx, actor) =>
    Promise.all([getOverview(ctx, actor, query), getTraffic(ctx, actor, query)]),
  );
  const products = await Promise.all([...appContext().products.keys()].map(productWords));
  return (
    <>
      <PageHeader
        title={t('title')}
        description={t('description', { count: overview.organizations })}
        actions={
          <RangeLinks
            ranges={chartRanges}
            current={traffic.range}
            hrefOf={(range) => withQuery('/overview', { ...query, range })}
          />
        }
      />
      <FirstSteps whileShown={<RefreshPage />} />
      <LiveOverview query={query} first={overview} traffic={traffic} products={products} />
    </>
  );
}
