// What asks for attention about an endpoint, each with the button that deals with it.
import { Play, RotateCw } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { useAction } from '@/components/data/use-action';
import { Button } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import { Time } from '@/components/ui/time';
import { useToast } from '@/components/ui/toast';
import { resumeAction, retryAction } from '../actions';
import { useSetup } from '../setup-context';
import type { EndpointProps } from './dialog-state';
import { RecoveryNotice } from './recovery-notice';

function Failing({ endpoint, since }: EndpointProps & { since: Date }): ReactNode {
  const t = useTranslations('setup.failing');
  const toast = useToast();
  const { mayRetry } = useSetup();
  const retry = useAction(retryAction, {
    toastError: true,
    onSuccess: ({ count }) => toast(t('retried', { count })),
  });
  const hasQueue = endpoint.queue.pending > 0;

  const button = (
    <Button size="sm" pending={retry.pending} onClick={() => retry.run(endpoint.id)}>
      <RotateCw />
      {t('retry')}
    </Button>
  );
  return (
    <Notice
      tone="danger"
      title={t.rich('title', { time: () => <Time value={since} format="minute" /> })}
      actions={mayRetry && hasQueue && button}
    >
      {t(hasQueue ? 'retrying' : 'noRetries')}
    </Notice>
  );
}

function Paused({ endpoint, open, since }: EndpointProps & { since: Date }): ReactNode {
  const t = useTranslations('setup.paused');
  const toast = useToast();
  const { mayManage } = useSetup();
  const resume = useAction(resumeAction, {
    toastError: true,
    onSuccess(lostSince) {
      if (lostSince === null) toast(t('nothingMissed'));
      else open({ kind: 'recover', from: lostSince, afterResume: true });
    },
  });

  const button = (
    <Button
      size="sm"
      variant="primary"
      pending={resume.pending}
      onClick={() => resume.run(endpoint.id)}
    >
      <Play />
      {t('resume')}
    </Button>
  );
  const time = (): ReactNode => <Time value={since} format="minute" />;
  return (
    <Notice
      tone="warning"
      title={t.rich(endpoint.pauseReason ?? 'manual', { time })}
      actions={mayManage && button}
    >
      {t(mayManage ? 'text' : 'askOwner')}
    </Notice>
  );
}

function Dropped({ endpoint, open }: EndpointProps): ReactNode {
  const t = useTranslations('setup');
  const { product, mayManage } = useSetup();
  const button = (
    <Button size="sm" onClick={() => open({ kind: 'recover' })}>
      {t('recover.action')}
    </Button>
  );
  return (
    <Notice
      tone="warning"
      title={t('dropped.title', { count: endpoint.unreportedDropped, ...product.noun })}
      actions={mayManage && endpoint.status !== 'paused' && button}
    >
      {t('dropped.text')}
    </Notice>
  );
}

function Overlap({ endpoint, open }: EndpointProps): ReactNode {
  const t = useTranslations('setup');
  const { mayManage } = useSetup();
  const ends = endpoint.oldSecretsExpireAt;
  const times = (): ReactNode =>
    ends.map((end, index) => (
      <span key={index}>
        {index > 0 && '; '}
        <Time value={end} format="minute" />
      </span>
    ));

  const button = (
    <Button size="sm" onClick={() => open({ kind: 'endOverlap' })}>
      {t('endOverlap.confirm')}
    </Button>
  );
  return (
    <Notice actions={mayManage && button}>
      {t.rich('secret.overlap', { count: ends.length, times })}
    </Notice>
  );
}

export function EndpointNotices(props: EndpointProps): ReactNode {
  const { pausedAt, failingSince, unreportedDropped, oldSecretsExpireAt } = props.endpoint;
  return (
    <div className="flex flex-col gap-2 empty:hidden">
      {pausedAt !== null && <Paused {...props} since={pausedAt} />}
      {pausedAt === null && failingSince !== null && <Failing {...props} since={failingSince} />}
      {unreportedDropped > 0 && <Dropped {...props} />}
      {props.endpoint.recoveries.map((recovery) => (
        <RecoveryNotice key={recovery.id} {...props} recovery={recovery} />
      ))}
      {oldSecretsExpireAt.length > 0 && <Overlap {...props} />}
    </div>
  );
}
