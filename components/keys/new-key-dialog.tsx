import { useMutation } from '@tanstack/react-query';
import { useTranslations } from 'next-intl';
import { useRouter } from 'next/navigation';
import { useEffect, useRef, type ReactNode } from 'react';
import type { ActionResult } from '@/components/data/action-result';
import { useAction, useRequestId } from '@/components/data/use-action';
import { CodeBlock } from '@/components/ui/code-block';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import { Dialog, DialogDone } from '@/components/ui/dialog';
import type { FromForm } from '@/lib/values/edit';

const CANCEL_RETRIES = 20;

export interface ShownKey {
  token: string;
  /** Something to paste that puts the key to use. */
  usage: string;
}

interface NewKeyDialogProps {
  title: string;
  usageLabel: string;
  create: (input: unknown, form: FromForm) => Promise<ActionResult<ShownKey>>;
  cancel: (form: FromForm) => Promise<ActionResult<void>>;
  onClose: () => void;
  /** The fields, by their names in the API. */
  children: ReactNode;
}

/** Asks for a key and shows it. If it closes before it has shown the key, the key is revoked. */
export function NewKeyDialog(props: NewKeyDialogProps): ReactNode {
  const t = useTranslations();
  const router = useRouter();
  const requestId = useRequestId();
  const isUnseen = useRef(false);
  const creation = useAction(props.create, {
    lost: t('keys.lost'),
    onSuccess: () => (isUnseen.current = false),
  });
  const { mutate: cancel } = useMutation({
    async mutationFn() {
      const answer = await props.cancel({ requestId });
      if (!answer.ok) throw new Error(answer.error.message);
    },
    retry: CANCEL_RETRIES,
    onSuccess: () => router.refresh(),
  });

  useEffect(() => {
    return () => {
      if (isUnseen.current) cancel();
    };
  }, [cancel]);

  function submit(values: FormData): void {
    // Without a name, the key gets one made up.
    const name = String(values.get('name')).trim() || undefined;
    isUnseen.current = true;
    creation.run({ ...Object.fromEntries(values), name }, { requestId });
  }

  if (creation.data === undefined) {
    return (
      <ConfirmDialog
        title={props.title}
        confirmLabel={t('keys.create')}
        state={creation}
        onConfirm={submit}
        onClose={props.onClose}
      >
        {props.children}
      </ConfirmDialog>
    );
  }

  return (
    <Dialog wide title={t('keys.ready')} description={t('keys.shownOnce')} onClose={props.onClose}>
      <div className="flex flex-col gap-4">
        <CodeBlock wrap label={t('keys.key')} code={creation.data.token} />
        <CodeBlock wrap label={props.usageLabel} code={creation.data.usage} />
        <DialogDone onClose={props.onClose} />
      </div>
    </Dialog>
  );
}
