import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { CodeBlock } from '@/components/ui/code-block';
import { Dialog, DialogActions } from '@/components/ui/dialog';

export interface ShownKey {
  token: string;
  /** Something to paste that puts the key to use. */
  usage: string;
}

interface NewKeyDialogProps extends ShownKey {
  usageLabel: string;
  onClose: () => void;
}

export function NewKeyDialog({ token, usage, usageLabel, onClose }: NewKeyDialogProps): ReactNode {
  const t = useTranslations();
  return (
    <Dialog wide title={t('keys.ready')} description={t('keys.shownOnce')} onClose={onClose}>
      <div className="flex flex-col gap-4">
        <CodeBlock wrap label={t('keys.key')} code={token} />
        <CodeBlock wrap label={usageLabel} code={usage} />
        <DialogActions>
          <Button variant="primary" onClick={onClose}>
            {t('common.done')}
          </Button>
        </DialogActions>
      </div>
    </Dialog>
  );
}
