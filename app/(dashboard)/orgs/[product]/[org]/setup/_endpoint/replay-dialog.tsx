import { useTranslations } from 'next-intl';
import { useState, type ReactNode } from 'react';
import { OperationDialog } from '@/app/(dashboard)/(history)/_operations/operation-dialog';
import { TimeFilter } from '@/app/(dashboard)/(history)/_parts/time-filter';
import { Field } from '@/components/ui/field';
import { useViewerZone } from '@/components/ui/use-viewer-zone';
import type { EndpointView } from '@/lib/endpoints';
import { EndpointLine } from './endpoint-line';

export function ReplayDialog(props: { endpoint: EndpointView; onClose: () => void }): ReactNode {
  const { endpoint, onClose } = props;
  const t = useTranslations();
  const zone = useViewerZone();
  const [from, setFrom] = useState('');
  const [to, setTo] = useState('');
  const query = { organization: endpoint.organization.externalId, from, to };

  return (
    <OperationDialog
      action={{ kind: 'replay', endpointId: endpoint.id, query }}
      description={<EndpointLine endpoint={endpoint} />}
      onClose={onClose}
    >
      <div className="grid gap-3">
        <Field
          name="from"
          label={t('setup.recover.from')}
          hint={`${t('operations.replay.fromHint')} ${t('setup.recover.zone', { zone })}`}
        >
          <TimeFilter value={from} onChange={setFrom} />
        </Field>
        <Field name="to" label={t('setup.recover.to')} hint={t('setup.recover.toHint')}>
          <TimeFilter value={to} onChange={setTo} />
        </Field>
      </div>
    </OperationDialog>
  );
}
