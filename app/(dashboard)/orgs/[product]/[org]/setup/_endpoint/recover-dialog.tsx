import type { UseQueryResult } from '@tanstack/react-query';
import { useTranslations } from 'next-intl';
import { useState, type ReactNode } from 'react';
import { Sample } from '@/app/(dashboard)/(history)/_operations/sample';
import { TimeFilter } from '@/app/(dashboard)/(history)/_parts/time-filter';
import type { GET } from '@/app/api/reads/recoverable/route';
import { useAction } from '@/components/data/use-action';
import { useRead } from '@/components/data/use-read';
import { Button } from '@/components/ui/button';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { Field } from '@/components/ui/field';
import { Form, SubmitButton } from '@/components/ui/form';
import { Notice } from '@/components/ui/notice';
import { useToast } from '@/components/ui/toast';
import { useViewerZone } from '@/components/ui/use-viewer-zone';
import type { EndpointView } from '@/lib/endpoints';
import type { RecoveryStarted } from '@/lib/operations';
import { recoverAction } from '../actions';
import { useSetup } from '../setup-context';
import type { RecoverRequest } from './dialog-state';
import { EndpointLine } from './endpoint-line';

interface CountProps {
  endpoint: EndpointView;
  counting: UseQueryResult<RecoveryStarted>;
  /** No range has been chosen. */
  isAll: boolean;
}

function Count({ endpoint, counting: { data, error }, isAll }: CountProps): ReactNode {
  const t = useTranslations('setup.recover');
  const { noun } = useSetup().product;
  if (error !== null) return <Notice tone="danger">{error.message}</Notice>;
  if (data === undefined) return <Notice>{t('counting')}</Notice>;

  const { count, overQuota } = data;
  if (count + overQuota === 0) return <Notice>{t(isAll ? 'nothingMissed' : 'nothing')}</Notice>;
  return (
    <Notice
      tone={overQuota > 0 ? 'warning' : 'neutral'}
      title={t(endpoint.mode === 'summary' ? 'countWithSummaries' : 'count', { count, ...noun })}
    >
      {overQuota > 0 && t('overQuota', { count: overQuota })}
    </Notice>
  );
}

interface RecoverDialogProps {
  endpoint: EndpointView;
  request: RecoverRequest;
  onClose: () => void;
}

export function RecoverDialog({ endpoint, request, onClose }: RecoverDialogProps): ReactNode {
  const t = useTranslations('setup.recover');
  const toast = useToast();
  const zone = useViewerZone();
  // Until a start is chosen, none is sent, and the field only shows where the loss begins.
  const [chosenFrom, setFrom] = useState(request.from?.toISOString());
  const from = chosenFrom ?? '';
  const [to, setTo] = useState(request.to?.toISOString() ?? '');

  const counting = useRead<typeof GET>('/api/reads/recoverable', {
    query: { id: endpoint.id, from, to },
  });
  const recover = useAction(recoverAction, {
    onSuccess({ count }) {
      toast(t('started', { count }));
      onClose();
    },
  });

  return (
    <Dialog
      title={t(request.afterResume ? 'resumedTitle' : 'title')}
      description={<EndpointLine endpoint={endpoint} />}
      onClose={onClose}
    >
      <Form
        state={recover}
        onSubmit={() => recover.run(endpoint.id, { from: from || null, to: to || null })}
      >
        <p>{t(request.afterResume ? 'resumedText' : 'text')}</p>
        <div className="grid gap-3">
          <Field name="from" label={t('from')} hint={t('zone', { zone })}>
            <TimeFilter
              value={chosenFrom ?? endpoint.missed?.since.toISOString() ?? ''}
              onChange={setFrom}
            />
          </Field>
          <Field name="to" label={t('to')} hint={t('toHint')}>
            <TimeFilter value={to} onChange={setTo} />
          </Field>
        </div>
        <Count endpoint={endpoint} counting={counting} isAll={from === '' && to === ''} />
        {counting.isSuccess && <Sample {...counting.data} />}
        <DialogActions onCancel={request.afterResume ? undefined : onClose}>
          {request.afterResume && <Button onClick={onClose}>{t('notNow')}</Button>}
          <SubmitButton disabled={!counting.data?.count}>{t('confirm')}</SubmitButton>
        </DialogActions>
      </Form>
    </Dialog>
  );
}
