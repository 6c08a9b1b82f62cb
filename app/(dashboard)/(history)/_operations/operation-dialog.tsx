import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { useAction } from '@/components/data/use-action';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { Form, SubmitButton } from '@/components/ui/form';
import { Notice } from '@/components/ui/notice';
import { Time } from '@/components/ui/time';
import { useToast } from '@/components/ui/toast';
import type { ListAction, ListAnswer } from '@/lib/operations';
import { listAction } from './actions';
import { Sample } from './sample';

function usePreview(action: ListAction): UseQueryResult<ListAnswer> {
  const t = useTranslations('errors');
  return useQuery({
    queryKey: ['preview', action],
    // The count that is confirmed must be the one that was read, so it never changes by itself.
    staleTime: 'static',
    gcTime: 0,
    retry: false,
    networkMode: 'always',
    async queryFn() {
      const result = await listAction(action).catch(() => null);
      if (result?.ok) return result.data;
      throw new Error(result?.error.message ?? t('offline'));
    },
  });
}

function Preview({ kind, answer }: Pick<ListAction, 'kind'> & { answer: ListAnswer }): ReactNode {
  const t = useTranslations('operations');
  const { count, arrived = 0, overQuota = 0, restFrom } = answer;
  if (count + overQuota === 0) return <Notice>{t(`${kind}.nothing`)}</Notice>;

  return (
    <>
      <Notice
        tone={arrived + overQuota > 0 ? 'warning' : 'neutral'}
        title={t(`${kind}.count`, { count })}
      >
        {arrived > 0 && t('preview.arrived', { count: arrived })}
        {overQuota > 0 && t('preview.overQuota', { count: overQuota })}{' '}
        {restFrom && t.rich('preview.restFrom', { time: () => <Time value={restFrom} /> })}
      </Notice>
      <Sample {...answer} />
    </>
  );
}

interface OperationDialogProps {
  action: ListAction;
  description?: ReactNode;
  /** A field has changed, and `action` will follow. */
  isChanging?: boolean;
  onClose: () => void;
  /** The fields that complete the action. */
  children?: ReactNode;
}

/** Shows the count and a sample of what an action would take, and starts it on those events. */
export function OperationDialog(props: OperationDialogProps): ReactNode {
  const { action, onClose } = props;
  const { kind } = action;
  const t = useTranslations('operations');
  const toast = useToast();
  const preview = usePreview(action);
  const answer = props.isChanging ? undefined : preview.data;
  const start = useAction(listAction, {
    onSuccess({ count }) {
      toast(t(`${kind}.started`, { count }));
      onClose();
    },
  });
  // A text may also stand in the note of a refused publish, which is no event and is not counted.
  const hasWork = answer !== undefined && (answer.count > 0 || action.contains !== undefined);

  return (
    <Dialog title={t(`${kind}.title`)} description={props.description} onClose={onClose}>
      <Form
        state={start}
        onSubmit={() => hasWork && start.run({ ...action, countedUntil: answer.countedUntil })}
      >
        <p>{t(`${kind}.text`)}</p>
        {props.children}
        {preview.error !== null && <Notice tone="danger">{preview.error.message}</Notice>}
        {preview.error === null && answer === undefined && <Notice>{t('preview.counting')}</Notice>}
        {answer !== undefined && <Preview kind={kind} answer={answer} />}
        <DialogActions onCancel={onClose}>
          <SubmitButton
            variant={kind === 'withdraw' || kind === 'erase' ? 'danger' : 'primary'}
            disabled={!hasWork}
          >
            {t(`${kind}.confirm`)}
          </SubmitButton>
        </DialogActions>
      </Form>
    </Dialog>
  );
}
