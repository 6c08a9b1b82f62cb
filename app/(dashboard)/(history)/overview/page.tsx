import type { Metadata } from 'next';
import { getTranslations } from 'next-intl/server';
import type { ReactNode } from 'react';
import { appContext } from '@/app/_server/context';
import { loadPage } from '@/app/_server/load-page';
import { PageHeader } from '@/components/ui/page-header';
import { getOverview } from '@/lib/overview/get-overview';
import { FirstSteps } from '../../admin/first-steps';
import { productWords } from '../_parts/product-words';
import { LiveOverview } from './live-overview';

export async function generateMetadata(): Promise<Metadata> {
  return { title: (await getTranslations('overview'))('title') };
}

export default async function OverviewPage(): Promise<ReactNode> {
  const t = await getTranslations('overview');
  const overview = await loadPage(getOverview);
  const products = await Promise.all([...appContext().products.keys()].map(productWords));
  return (
    <>
      <PageHeader title={t('title')} description={t('description')} />
      <FirstSteps />
      <LiveOverview first={overview} products={products} />
    </>
  );
}
