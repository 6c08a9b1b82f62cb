import { useTranslations } from 'next-intl';
import { useState, type ReactNode } from 'react';
import { useAction, useRequestId } from '@/components/data/use-action';
import { RadioCard } from '@/components/ui/choice';
import { Code } from '@/components/ui/code-block';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import { FieldGroup } from '@/components/ui/field';
import type { EndpointView, EndpointWithSecret } from '@/lib/endpoints';
import { rotateAction } from '../actions';
import { useSetup } from '../setup-context';
import { EndpointLine } from './endpoint-line';
import { OldestSigns } from './oldest-signs';

interface RotateDialogProps {
  endpoint: EndpointView;
  onRotated: (endpoint: EndpointWithSecret) => void;
  onClose: () => void;
}

export function RotateDialog({ endpoint, onRotated, onClose }: RotateDialogProps): ReactNode {
  const t = useTranslations('setup.rotate');
  const { hasOwnScheme, singleValueHeaders } = useSetup().product.signing;
  const requestId = useRequestId();
  const [seen] = useState({ secret: endpoint.secretVersion });
  const rotate = useAction(rotateAction, { lost: t('lost'), onSuccess: onRotated });

  return (
    <ConfirmDialog
      title={t('action')}
      description={<EndpointLine endpoint={endpoint} />}
      confirmLabel={t('action')}
      state={rotate}
      onConfirm={(values) => {
        const input = { end_overlap: values.get('overlap') === 'end' };
        rotate.run(endpoint.id, input, { requestId, seen });
      }}
      onClose={onClose}
    >
      <FieldGroup
        name="end_overlap"
        label={t('question')}
        hint={
          hasOwnScheme ? undefined : t.rich('lastOnly', { code: (text) => <Code>{text}</Code> })
        }
      >
        {(['keep', 'end'] as const).map((choice) => (
          <RadioCard
            key={choice}
            name="overlap"
            value={choice}
            defaultChecked={choice === 'keep'}
            label={t(`${choice}.label`)}
            description={
              choice === 'keep' && singleValueHeaders.length > 0 ? (
                <OldestSigns />
              ) : (
                t(`${choice}.text`)
              )
            }
          />
        ))}
      </FieldGroup>
    </ConfirmDialog>
  );
}
