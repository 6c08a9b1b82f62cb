import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { useAction, useRequestId } from '@/components/data/use-action';
import { useEdit } from '@/components/data/use-edit';
import { Dialog, DialogDone } from '@/components/ui/dialog';
import { Notice } from '@/components/ui/notice';
import { editableSettings } from '@/lib/endpoints/browser';
import type { EditableSettings, EndpointView, EndpointWithSecret } from '@/lib/endpoints';
import { createAction, updateAction } from '../actions';
import { useSetup } from '../setup-context';
import { startDraft, toInput } from './draft';
import { EndpointForm } from './endpoint-form';

interface AddDialogProps {
  onAdded: (endpoint: EndpointWithSecret) => void;
  onClose: () => void;
}

export function AddDialog({ onAdded, onClose }: AddDialogProps): ReactNode {
  const t = useTranslations('setup');
  const { organization } = useSetup();
  const requestId = useRequestId();
  const create = useAction(createAction, {
    lost: t('form.lost'),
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
        onSubmit={(input) => create.run(organization, input, { requestId })}
        onCancel={onClose}
      />
    </Dialog>
  );
}

export function EditDialog(props: { endpoint: EndpointView; onClose: () => void }): ReactNode {
  const t = useTranslations('setup');
  const { product } = useSetup();
  const { endpoint, onClose } = props;

  function describe(field: keyof EditableSettings, settings: EditableSettings): string {
    const { summary_minutes: minutes, rate_limit_per_minute: rate } = settings;
    const mode = t(`form.modes.${settings.mode}.label`);
    const descriptions = {
      url: settings.url || t('form.empty'),
      format: t(`format.${settings.format}`),
      mode,
      summary_minutes: minutes === null ? mode : t('form.every', { minutes }),
      event_types: settings.event_types?.join(', ') ?? t('form.allTypes'),
      channels: settings.channels.join(', ') || t('form.empty'),
      filter: settings.filter ?? t('form.empty'),
      headers:
        settings.headers?.names.map((name) => `${name}: ••••••`).join(', ') ?? t('form.noHeaders'),
      client_certificate: settings.client_certificate?.subject ?? t('form.empty'),
      oauth2: settings.oauth2?.tokenOrigin ?? t('form.empty'),
      rate_limit_per_minute: rate === null ? t('form.noRate') : t('endpoint.rate', { rate }),
      ordered: t(settings.ordered ? 'form.ordered' : 'form.unordered'),
      description: settings.description ?? t('form.empty'),
      external_id: settings.external_id ?? t('form.empty'),
      metadata:
        Object.entries(settings.metadata)
          .map((entry) => entry.join(': '))
          .join(', ') || t('form.empty'),
    };
    return descriptions[field];
  }

  const edit = useEdit(
    editableSettings(endpoint),
    (changes, form) => updateAction(endpoint.id, changes, form),
    { describe, done: t('form.saved'), onSuccess: onClose },
  );

  return (
    <Dialog wide title={t('form.editTitle')} onClose={onClose}>
      <EndpointForm
        saved={edit.seen}
        savedHeaderNames={endpoint.headerNames}
        savedEnvironment={endpoint.environment}
        state={edit}
        onSubmit={(input) => edit.save(toInput(product, startDraft(product, edit.seen)), input)}
        onCancel={onClose}
      />
    </Dialog>
  );
}

/** Takes the place of a dialog whose endpoint someone else has deleted. */
export function GoneDialog(props: { origin: string; onClose: () => void }): ReactNode {
  const t = useTranslations();
  return (
    <Dialog title={t('setup.gone.title')} description={props.origin} onClose={props.onClose}>
      <div className="flex flex-col gap-4">
        <Notice tone="danger">{t('setup.gone.text')}</Notice>
        <DialogDone onClose={props.onClose} />
      </div>
    </Dialog>
  );
}
