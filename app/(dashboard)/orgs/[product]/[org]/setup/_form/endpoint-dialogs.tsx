import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { useAction } from '@/components/data/use-action';
import { Dialog } from '@/components/ui/dialog';
import type { EndpointView, EndpointWithSecret } from '@/lib/endpoints/endpoint-view';
import { createAction, updateAction } from '../actions';
import { useSetup } from '../setup-context';
import { EndpointForm } from './endpoint-form';

interface AddDialogProps {
  onAdded: (endpoint: EndpointWithSecret) => void;
  onClose: () => void;
}

export function AddDialog({ onAdded, onClose }: AddDialogProps): ReactNode {
  const t = useTranslations('setup');
  const { organization } = useSetup();
  const create = useAction(createAction, {
    onSuccess(endpoint) {
      onClose();
      onAdded(endpoint);
    },
  });

  return (
    <Dialog wide title={t('form.addTitle')} onClose={onClose}>
      <EndpointForm
        saved={null}
        state={create}
        onSubmit={(input) => create.run(organization, input)}
        onCancel={onClose}
      />
    </Dialog>
  );
}

export function EditDialog(props: { endpoint: EndpointView; onClose: () => void }): ReactNode {
  const t = useTranslations('setup.form');
  const { endpoint, onClose } = props;
  const update = useAction(updateAction, { done: t('saved'), onSuccess: onClose });

  return (
    <Dialog wide title={t('editTitle')} onClose={onClose}>
      <EndpointForm
        saved={endpoint}
        state={update}
        onSubmit={(input) => update.run(endpoint.id, input)}
        onCancel={onClose}
      />
    </Dialog>
  );
}
