import { useLocale, useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { listedTypes, manualsWithPage } from '@/app/_server/type-manual';
import { TypeList } from '@/components/catalog/type-list';
import { Card, CardHeader } from '@/components/ui/card';
import type { Product } from '@/lib/catalog';

export function EventTypes({ product, now }: { product: Product; now: Date }): ReactNode {
  const t = useTranslations('catalog');
  return (
    <Card>
      <CardHeader
        title={t('types', { product: product.name })}
        description={t(product.eventTypes.size > 0 ? 'typesText' : 'noTypes')}
      />
      <TypeList
        product={product.id}
        types={listedTypes(product, useLocale())}
        manuals={manualsWithPage(product, now)}
      />
    </Card>
  );
}
