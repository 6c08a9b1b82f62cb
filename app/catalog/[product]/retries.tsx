import { useFormatter, useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Card, CardBody, CardHeader } from '@/components/ui/card';
import type { Product } from '@/lib/catalog';

const units = [
  { unit: 'day', seconds: 86_400 },
  { unit: 'hour', seconds: 3600 },
  { unit: 'minute', seconds: 60 },
  { unit: 'second', seconds: 1 },
] as const;

export function Retries({ product }: { product: Product }): ReactNode {
  const t = useTranslations('catalog.retries');
  const format = useFormatter();
  const { timeoutSeconds, retryDelaysSeconds: delays, pauseAfterSeconds, retentionDays } = product;

  /** In the largest unit that needs no fraction. */
  function duration(span: number): string {
    const { unit, seconds } =
      units.find((each) => span > 0 && span % each.seconds === 0) ?? units[3];
    return format.number(span / seconds, { style: 'unit', unit, unitDisplay: 'long' });
  }

  return (
    <Card>
      <CardHeader
        title={t('title')}
        description={t('failure', { timeout: duration(timeoutSeconds) })}
      />
      <CardBody>
        <ul className="list-disc space-y-1.5 pl-5 text-muted">
          <li>
            {t('schedule', { count: delays.length, waits: format.list(delays.map(duration)) })}
          </li>
          {pauseAfterSeconds !== null && (
            <li>{t('pause', { duration: duration(pauseAfterSeconds) })}</li>
          )}
          <li>{t('history', { days: retentionDays })}</li>
        </ul>
      </CardBody>
    </Card>
  );
}
