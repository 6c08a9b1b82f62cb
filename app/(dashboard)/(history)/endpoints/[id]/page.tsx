import type { Metadata } from 'next';
import { getTranslations } from 'next-intl/server';
import type { ReactNode } from 'react';
import { loadPage } from '@/app/_server/load-page';
import { queryOf, type QueryProps } from '@/app/_server/page-props';
import { getEndpointReport } from '@/lib/history';
import { productWords } from '../../_parts/product-words';
import { ActivityCharts } from './activity-charts';

type Props = QueryProps & { params: Promise<{ id: string }> };

export async function generateMetadata(): Promise<Metadata> {
  return { title: (await getTranslations('activity'))('title') };
}

export default async function EndpointPage(props: Props): Promise<ReactNode> {
  const { id } = await props.params;
  const query = await queryOf(props);
  const report = await loadPage((ctx, actor) => getEndpointReport(ctx, actor, id, query));
  const { noun } = await productWords(report.endpoint.organization.productId);
  return <ActivityCharts first={report} plural={noun.plural} />;
}
