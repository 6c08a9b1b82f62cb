'use client';

import { useLayoutEffect, useRef, type ComponentProps, type ReactNode } from 'react';

type ModalProps = Omit<ComponentProps<'dialog'>, 'onClose'> & { onClose: () => void };

/**
 * Open for as long as it is mounted. The browser's own dialog traps and restores the focus, and
 * needs none of the injected styles that the Content-Security-Policy forbids.
 */
export function Modal({ onClose, ...props }: ModalProps): ReactNode {
  const ref = useRef<HTMLDialogElement>(null);

  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>('input:enabled:not([type=hidden]), select:enabled')?.focus();
    return () => dialog?.close();
  }, []);

  return (
    <dialog
      ref={ref}
      onClose={(event) => event.target === event.currentTarget && onClose()}
      {...props}
    />
  );
}
