import { getFormatter, getTranslations } from 'next-intl/server';
import type { ReactNode } from 'react';
import { Card, CardBody, CardHeader } from '@/components/ui/card';
import { Code } from '@/components/ui/code-block';
import { Notice } from '@/components/ui/notice';
import { PageHeader } from '@/components/ui/page-header';
import { Time } from '@/components/ui/time';
import type { Miss } from '@/lib/history';
import { productWords } from '../_parts/product-words';

async function ProductReasons({
  product,
}: {
  product: Miss['products'][number];
}): Promise<ReactNode> {
  const t = await getTranslations('search.miss');
  const format = await getFormatter();
  const { name, noun } = await productWords(product.id);
  function listOf(names: string[], total = names.length): () => ReactNode {
    const items = names.map((each) => <Code key={each}>{each}</Code>);
    const count = total - names.length;
    if (count > 0) items.push(<span key="">{t('others', { count })}</span>);
    return () => format.list(items);
  }

  return (
    <Card>
      <CardHeader title={t('reasons', { product: name })} />
      <CardBody>
        <ul className="list-disc space-y-2 pl-5 marker:text-muted">
          {!product.takesAnyType && (
            <li>
              {t.rich('types', { product: name, list: listOf(product.types, product.typeCount) })}
            </li>
          )}
          <li>{t('retention', { plural: noun.plural, days: product.retentionDays })}</li>
          <li>
            {product.referenceFields.length === 0
              ? t('noReferences')
              : t.rich('references', { list: listOf(product.referenceFields) })}
          </li>
        </ul>
      </CardBody>
    </Card>
  );
}

export async function MissReasons({ miss }: { miss: Miss }): Promise<ReactNode> {
  const t = await getTranslations('search.miss');
  const { expiredIdFrom } = miss;
  return (
    <>
      <PageHeader
        title={t('title')}
        description={t(miss.searchedAll ? 'searchedAll' : 'searchedOwn')}
      />
      {expiredIdFrom !== null && (
        <Notice tone="warning">
          {t.rich('expired', { time: () => <Time value={expiredIdFrom} format="date" /> })}
        </Notice>
      )}
      {miss.malformedEventId && <Notice tone="warning">{t('malformed')}</Notice>}
      {miss.shortIdReach !== null && <Notice>{t('shortId', { count: miss.shortIdReach })}</Notice>}
      {miss.products.map((product) => (
        <ProductReasons key={product.id} product={product} />
      ))}
    </>
  );
}
