'use client';

import { useTranslations } from 'next-intl';
import { useState, type ReactNode } from 'react';
import { useAction } from '@/components/data/use-action';
import { Button } from '@/components/ui/button';
import { Card, CardBody, CardHeader } from '@/components/ui/card';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import { StatusBadge } from '@/components/ui/status-badge';
import { RowLink, Table } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import { useToast } from '@/components/ui/toast';
import type { AlertEndpointView } from '@/lib/alerts';
import type { DeliveryView } from '@/lib/history';
import { deliveryPath } from '@/lib/values/paths';
import { alertFormats } from '@/lib/values/alerts';
import { AttemptResult } from '../../(history)/_parts/attempt-result';
import { DeliveryTitle } from '../../(history)/_parts/names';
import {
  deleteAlertEndpointAction,
  resumeAlertEndpointAction,
  testAlertEndpointAction,
} from './actions';

function DeleteDialog(props: { endpoint: AlertEndpointView; onClose: () => void }): ReactNode {
  const t = useTranslations('alerts');
  const { endpoint, onClose } = props;
  const deletion = useAction(deleteAlertEndpointAction, { done: t('deleted'), onSuccess: onClose });
  return (
    <ConfirmDialog
      danger
      title={t('deleteTitle', { origin: endpoint.origin })}
      description={t('deleteText')}
      confirmLabel={t('delete')}
      state={deletion}
      onConfirm={() => deletion.run(endpoint.id)}
      onClose={onClose}
    />
  );
}

function Actions({ endpoint }: { endpoint: AlertEndpointView }): ReactNode {
  const t = useTranslations('alerts');
  const toast = useToast();
  const [isDeleting, setIsDeleting] = useState(false);
  const resume = useAction(resumeAlertEndpointAction, { done: t('resumed'), toastError: true });
  const test = useAction(testAlertEndpointAction, {
    toastError: true,
    onSuccess: ({ ok }) => (ok ? toast(t('testArrived')) : toast(t('testFailed'), 'danger')),
  });

  return (
    <>
      {endpoint.status === 'paused' && (
        <Button
          variant="primary"
          size="sm"
          pending={resume.pending}
          onClick={() => resume.run(endpoint.id)}
        >
          {t('resume')}
        </Button>
      )}
      <Button size="sm" pending={test.pending} onClick={() => test.run(endpoint.id)}>
        {t('test')}
      </Button>
      <Button variant="ghost" size="sm" onClick={() => setIsDeleting(true)}>
        {t('delete')}
      </Button>
      {isDeleting && <DeleteDialog endpoint={endpoint} onClose={() => setIsDeleting(false)} />}
    </>
  );
}

function Deliveries({ deliveries }: { deliveries: DeliveryView[] }): ReactNode {
  const t = useTranslations('alerts');
  if (deliveries.length === 0)
    return <CardBody className="text-muted">{t('nothingSent')}</CardBody>;

  return (
    <Table
      label={t('latest')}
      rows={deliveries}
      rowKey={({ id }) => id}
      columns={[
        {
          header: t('alert'),
          cell: (delivery) => (
            <RowLink href={deliveryPath(delivery.id)}>
              <DeliveryTitle delivery={delivery} />
            </RowLink>
          ),
        },
        { header: t('status'), cell: ({ status }) => <StatusBadge status={status} /> },
        {
          header: t('lastAttempt'),
          cell: ({ lastAttempt }) => lastAttempt && <AttemptResult attempt={lastAttempt} />,
        },
        { header: t('time'), cell: ({ createdAt }) => <Time value={createdAt} /> },
      ]}
    />
  );
}

interface CardProps {
  endpoint: AlertEndpointView;
  /** The name of the product that it watches. */
  watches: string;
  deliveries: DeliveryView[];
}

export function AlertEndpointCard({ endpoint, watches, deliveries }: CardProps): ReactNode {
  const t = useTranslations();
  const format = alertFormats.find((known) => known === endpoint.format) ?? 'json';
  const traits = [
    watches,
    t(`common.environment.${endpoint.environment}`),
    t(`alerts.formats.${format}`),
    endpoint.eventTypes?.join(', ') ?? t('alerts.allTypes'),
  ];

  return (
    <Card id={endpoint.id}>
      <CardHeader
        title={
          <span className="flex flex-wrap items-center gap-x-3 gap-y-1">
            {endpoint.origin}
            <StatusBadge status={endpoint.status} />
          </span>
        }
        description={traits.join(' · ')}
        actions={<Actions endpoint={endpoint} />}
      />
      <Deliveries deliveries={deliveries} />
    </Card>
  );
}
