import { KeyRound } from 'lucide-react';
import type { Metadata } from 'next';
import { getLocale, getTranslations } from 'next-intl/server';
import type { ReactNode } from 'react';
import { loadPage } from '@/app/_server/load-page';
import { KeyTable } from '@/components/keys/key-table';
import { Card } from '@/components/ui/card';
import { EmptyState } from '@/components/ui/empty-state';
import { PageHeader } from '@/components/ui/page-header';
import { listKeys } from '@/lib/identity';
import { FirstSteps } from '../first-steps';
import { productChoices } from '../product-choices';
import { revokeKeyAction } from './actions';
import { NewKey } from './new-key';

export async function generateMetadata(): Promise<Metadata> {
  return { title: (await getTranslations('keys'))('title') };
}

export default async function KeysPage(): Promise<ReactNode> {
  const t = await getTranslations('keys');
  const { keys, products } = await loadPage(async (ctx, actor) => ({
    keys: await listKeys(ctx, actor),
    products: productChoices(ctx.products, await getLocale()),
  }));
  const productNames = Object.fromEntries(products.map(({ id, name }) => [id, name]));

  return (
    <>
      <PageHeader
        title={t('title')}
        description={t('description')}
        actions={<NewKey products={products} />}
      />
      <FirstSteps />
      <Card>
        {keys.length > 0 ? (
          <KeyTable keys={keys} productNames={productNames} revoke={revokeKeyAction} />
        ) : (
          <EmptyState icon={KeyRound} title={t('none')}>
            {t('noneText')}
          </EmptyState>
        )}
      </Card>
    </>
  );
}
