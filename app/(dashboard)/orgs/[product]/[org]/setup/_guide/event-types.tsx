import { ChevronRight } from 'lucide-react';
import { useLocale, useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Card, CardHeader } from '@/components/ui/card';
import { CodeBlock } from '@/components/ui/code-block';
import { indentJson } from '@/lib/history/indent-json';
import { jsonBody } from '@/lib/destinations/json-body';
import type { Product } from '@/lib/catalog/product';
import { typeDescription } from '@/lib/catalog/product-words';
import { exampleMessage } from '@/lib/destinations/test-message';

interface GuideProps {
  product: Product;
  now: Date;
}

function EventType({ product, now, type }: GuideProps & { type: string }): ReactNode {
  const t = useTranslations('setup.types');
  const heading = (
    <span className="block min-w-0 grow wrap-anywhere">
      <span className="block font-mono text-[0.8125rem] font-medium">{type}</span>
      <span className="block text-muted">{typeDescription(product, useLocale(), type)}</span>
    </span>
  );
  if (!product.eventTypes.get(type)?.exampleJson) {
    return <div className="px-4 py-3 sm:px-5">{heading}</div>;
  }

  // A summary would not show the type's members, so it is the last choice.
  const mode = product.modes.find((each) => each !== 'summary') ?? 'summary';
  const body = jsonBody(product, exampleMessage(product, mode, type, now));
  return (
    <details className="group">
      <summary className="flex list-none items-center gap-3 px-4 py-3 -outline-offset-2 hover:bg-canvas sm:px-5">
        {heading}
        <ChevronRight className="text-muted transition-transform group-open:rotate-90" />
      </summary>
      <div className="px-4 pt-1 pb-4 sm:px-5">
        <CodeBlock label={t('example', { type })} code={indentJson(body)} />
      </div>
    </details>
  );
}

export function EventTypes({ product, now }: GuideProps): ReactNode {
  const t = useTranslations('setup.types');
  return (
    <Card>
      <CardHeader title={t('title', { product: product.name })} description={t('description')} />
      <div className="divide-y">
        {[...product.eventTypes.keys()].map((type) => (
          <EventType key={type} product={product} now={now} type={type} />
        ))}
      </div>
    </Card>
  );
}
