import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Code } from '@/components/ui/code-block';
import { useSetup } from '../setup-context';

/** What an overlap means for headers that hold one signature. Nothing, if the product has none. */
export function OldestSigns(): ReactNode {
  const t = useTranslations('signing');
  const headers = useSetup().product.signing.singleValueHeaders;
  if (headers.length === 0) return null;

  return t.rich('oldestSigns', {
    count: headers.length,
    headers: headers.join(', '),
    code: (text) => <Code>{text}</Code>,
  });
}
