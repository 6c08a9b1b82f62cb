import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Meter } from '@/components/ui/meter';
import { Notice } from '@/components/ui/notice';
import type { RecoveryProgress } from '@/lib/endpoints';
import { useSetup } from '../setup-context';
import type { EndpointProps } from './dialog-state';

export function RecoveryNotice(props: EndpointProps & { recovery: RecoveryProgress }): ReactNode {
  const t = useTranslations('setup.recovery');
  const { product, mayManage } = useSetup();
  const { status, from, to, done, left } = props.recovery;
  // More may fit than was counted, if a new hour begins meanwhile.
  const total = Math.max(props.recovery.total, done);

  if (status === 'running') {
    return (
      <Notice title={t('running', { done, total })}>
        <div className="mt-2">
          <Meter role="progressbar" label={t('progress')} value={done} max={total} />
        </div>
      </Notice>
    );
  }
  if (status === 'stopped') return <Notice>{t('stopped', { done, total })}</Notice>;
  if (left === null) return <Notice tone="success">{t('finished', { done })}</Notice>;

  // What is missed has a notice with a button of its own, so this one is for what was dismissed.
  const { missed, status: endpointStatus } = props.endpoint;
  const button = (
    <Button size="sm" onClick={() => props.open({ kind: 'recover', from: from ?? undefined, to })}>
      {t('recoverRest')}
    </Button>
  );
  return (
    <Notice
      tone="warning"
      title={t('finished', { done })}
      actions={mayManage && endpointStatus !== 'paused' && missed === null && button}
    >
      {t('left', { count: left.count, more: left.isCapped ? '+' : '', ...product.noun })}
    </Notice>
  );
}
