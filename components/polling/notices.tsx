import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Notice } from '@/components/ui/notice';
import { Time } from '@/components/ui/time';

export function ReaderStopped({ since, hasQueue }: { since: Date; hasQueue: boolean }): ReactNode {
  const t = useTranslations('polling');
  return (
    <Notice tone="danger" title={t('stopped')}>
      {hasQueue && t.rich('stoppedText', { time: () => <Time value={since} format="minute" /> })}
    </Notice>
  );
}

export function TestQueued(): ReactNode {
  const t = useTranslations('polling');
  return <Notice title={t('testQueued')}>{t('testQueuedText')}</Notice>;
}
