// What asks for attention about an endpoint, each with the button that deals with it.
import { Play, RotateCw } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { OperationNotice } from '@/app/(dashboard)/(history)/_operations/operation-progress';
import { useAction } from '@/components/data/use-action';
import { ReaderStopped } from '@/components/polling/notices';
import { Button } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import { Time } from '@/components/ui/time';
import { useToast } from '@/components/ui/toast';
import { resumeAction, retryAction } from '../actions';
import { useSetup } from '../setup-context';
import type { EndpointProps } from './dialog-state';
import { successfulTestOf } from './successful-test';
import { MissedNotice } from './missed-notice';
import { RecoveryNotice } from './recovery-notice';
import { OldestSigns } from './oldest-signs';

function Failing({ endpoint, since }: EndpointProps & { since: Date }): ReactNode {
  const t = useTranslations('setup.failing');
  const toast = useToast();
  const { mayRetry } = useSetup();
  const retry = useAction(retryAction, {
    toastError: true,
    onSuccess: ({ count }) => toast(t('retried', { count })),
  });
  const hasQueue = endpoint.queue.pending > 0;
  if (endpoint.mode === 'poll') return <ReaderStopped since={since} hasQueue={hasQueue} />;

  const test = successfulTestOf(endpoint);
  if (test !== null && !hasQueue) {
    const time = (): ReactNode => <Time value={test.at} format="minute" />;
    return <Notice title={t.rich('tested', { time })}>{t('testedText')}</Notice>;
  }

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
    onSuccess({ missed }) {
      if (missed === null) toast(t('nothingMissed'));
      else open({ kind: 'recover', afterResume: true });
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

function Dropped({ count }: { count: number }): ReactNode {
  const t = useTranslations('setup.dropped');
  const { product } = useSetup();
  return <Notice title={t('title', { count, ...product.noun })}>{t('text')}</Notice>;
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
      {t.rich('secret.overlap', { count: ends.length, times })} <OldestSigns />
    </Notice>
  );
}

export function EndpointNotices(props: EndpointProps): ReactNode {
  const { pausedAt, failingSince, unreportedDropped, oldSecretsExpireAt } = props.endpoint;
  const { missed, recoveries } = props.endpoint;
  const isRecovering = recoveries.some(({ status }) => status === 'running');
  return (
    <div className="flex flex-col gap-2 empty:hidden">
      {pausedAt !== null && <Paused {...props} since={pausedAt} />}
      {pausedAt === null && failingSince !== null && <Failing {...props} since={failingSince} />}
      {missed !== null && !isRecovering && <MissedNotice {...props} missed={missed} />}
      {unreportedDropped > 0 && <Dropped count={unreportedDropped} />}
      {recoveries.map((recovery) => (
        <RecoveryNotice key={recovery.id} {...props} recovery={recovery} />
      ))}
      {props.endpoint.replays.map((replay) => (
        <OperationNotice key={replay.id} operation={replay} />
      ))}
      {oldSecretsExpireAt.length > 0 && <Overlap {...props} />}
    </div>
  );
}
