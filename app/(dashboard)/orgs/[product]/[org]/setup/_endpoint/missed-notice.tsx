import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import { Time } from '@/components/ui/time';
import { useAction } from '@/components/data/use-action';
import type { Missed } from '@/lib/recovery';
import { dismissAction } from '../actions';
import { useSetup } from '../setup-context';
import type { EndpointProps } from './dialog-state';
import { rescueFocus } from './rescue-focus';

/** Stays until what it tells of has been recovered or dismissed. */
export function MissedNotice(props: EndpointProps & { missed: Missed }): ReactNode {
  const t = useTranslations('setup');
  const { product, mayManage } = useSetup();
  const { endpoint, open, missed } = props;
  const isPaused = endpoint.status === 'paused';
  const dismiss = useAction(dismissAction, {
    done: t('missed.dismissed'),
    toastError: true,
    onSuccess: () => rescueFocus(endpoint.id),
  });

  const buttons = (
    <>
      <Button size="sm" onClick={() => open({ kind: 'recover' })}>
        {t('recover.action')}
      </Button>
      <Button
        size="sm"
        variant="ghost"
        pending={dismiss.pending}
        onClick={() => dismiss.run(endpoint.id, { until: missed.until.toISOString() })}
      >
        {t('missed.dismiss')}
      </Button>
    </>
  );
  const title = t.rich(endpoint.mode === 'summary' ? 'missed.titleWithSummaries' : 'missed.title', {
    count: missed.count,
    more: missed.isCapped ? '+' : '',
    ...product.noun,
    time: () => <Time value={missed.since} format="minute" />,
  });
  return (
    <Notice tone="warning" title={title} actions={mayManage && !isPaused && buttons}>
      {!isPaused &&
        t(mayManage ? 'missed.text' : 'missed.askOwner', { days: product.retentionDays })}
    </Notice>
  );
}
