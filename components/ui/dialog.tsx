'use client';

import { clsx } from 'clsx';
import { X } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useId, type ReactNode } from 'react';
import { Button } from './button';
import { Modal } from './modal';

interface DialogProps {
  title: ReactNode;
  description?: ReactNode;
  onClose: () => void;
  wide?: boolean;
  children: ReactNode;
}

/** Render it only while it is open. A click beside it does not close it, as that loses input. */
export function Dialog({ title, description, onClose, wide, children }: DialogProps): ReactNode {
  const t = useTranslations('common');
  const id = useId();

  return (
    <Modal
      onClose={onClose}
      aria-labelledby={`${id}-title`}
      aria-describedby={description ? `${id}-description` : undefined}
      className={clsx(
        'mx-auto mt-auto max-h-[92dvh] w-full max-w-none rounded-t-2xl border bg-surface p-5',
        'text-left text-sm font-normal whitespace-normal text-ink shadow-2xl backdrop:bg-backdrop',
        'sm:mt-[8dvh] sm:max-h-[84dvh] sm:rounded-2xl sm:p-6',
        // A frame grows to fit its dialog, whose top must therefore not depend on the frame's height.
        'framed:mt-(--dialog-top) framed:mb-auto framed:rounded-2xl',
        'framed:max-h-[calc(100dvh-var(--dialog-top)-1rem)]',
        wide ? 'sm:max-w-2xl' : 'sm:max-w-lg',
      )}
    >
      <div className="mb-5 pr-8 wrap-anywhere">
        <h2 id={`${id}-title`} className="text-base font-semibold">
          {title}
        </h2>
        {description && (
          <div id={`${id}-description`} className="mt-1 text-muted">
            {description}
          </div>
        )}
      </div>
      {children}
      <Button
        variant="ghost"
        size="icon"
        aria-label={t('close')}
        className="absolute top-4 right-4"
        onClick={onClose}
      >
        <X />
      </Button>
    </Modal>
  );
}

/** The foot of a dialog that only tells something. */
export function DialogDone({ onClose }: { onClose: () => void }): ReactNode {
  const t = useTranslations('common');
  return (
    <DialogActions>
      <Button variant="primary" onClick={onClose}>
        {t('done')}
      </Button>
    </DialogActions>
  );
}

/** The buttons at a dialog's foot, the main one last. With `onCancel`, Cancel comes first. */
export function DialogActions(props: { onCancel?: () => void; children: ReactNode }): ReactNode {
  const t = useTranslations('common');
  return (
    <div className="flex flex-col-reverse gap-2 pt-2 sm:flex-row sm:justify-end">
      {props.onCancel && <Button onClick={props.onCancel}>{t('cancel')}</Button>}
      {props.children}
    </div>
  );
}
