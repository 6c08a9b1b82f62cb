import { useTranslations } from 'next-intl';
import { useState, type ReactNode } from 'react';
import { useAction } from '@/components/data/use-action';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import type { EndpointView } from '@/lib/endpoints';
import type { FromForm } from '@/lib/values/edit';
import { deleteAction, endOverlapAction, pauseAction } from '../actions';
import { useSetup } from '../setup-context';
import { EndpointLine } from './endpoint-line';

const actions = { pause: pauseAction, delete: deleteAction, endOverlap: endOverlapAction };

interface ConfirmStepProps {
  step: keyof typeof actions;
  endpoint: EndpointView;
  onClose: () => void;
}

/** The changes that ask only for a yes. */
export function ConfirmStep({ step, endpoint, onClose }: ConfirmStepProps): ReactNode {
  const t = useTranslations(`setup.${step}`);
  const { product } = useSetup();
  const [seen] = useState({ secret: endpoint.secretVersion });
  const action = useAction<[string, FromForm], unknown>(actions[step], {
    done: t('done'),
    onSuccess: onClose,
  });

  return (
    <ConfirmDialog
      danger={step === 'delete'}
      title={t('title')}
      description={<EndpointLine endpoint={endpoint} />}
      confirmLabel={t('confirm')}
      state={action}
      onConfirm={() => action.run(endpoint.id, { seen })}
      onClose={onClose}
    >
      <p>{t('text', { days: product.retentionDays })}</p>
    </ConfirmDialog>
  );
}
