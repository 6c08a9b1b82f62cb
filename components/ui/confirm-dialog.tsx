'use client';

import type { ReactNode } from 'react';
import type { ActionState } from '@/components/data/use-action';
import { Dialog, DialogActions } from './dialog';
import { Form, SubmitButton } from './form';

interface ConfirmDialogProps {
  title: ReactNode;
  description?: ReactNode;
  confirmLabel: string;
  danger?: boolean;
  state: ActionState;
  onConfirm: (values: FormData) => void;
  onClose: () => void;
  /** Fields, if there is more to ask than yes or no. */
  children?: ReactNode;
}

export function ConfirmDialog(props: ConfirmDialogProps): ReactNode {
  return (
    <Dialog title={props.title} description={props.description} onClose={props.onClose}>
      <Form state={props.state} onSubmit={props.onConfirm}>
        {props.children}
        <DialogActions onCancel={props.onClose}>
          <SubmitButton variant={props.danger ? 'danger' : 'primary'}>
            {props.confirmLabel}
          </SubmitButton>
        </DialogActions>
      </Form>
    </Dialog>
  );
}
