import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { StatusBadge } from '@/components/ui/status-badge';
import { RowLink, Table } from '@/components/ui/table';
import { DueTime, Time } from '@/components/ui/time';
import type { DeliveryView } from '@/lib/history';
import { deliveryPath } from '@/lib/values/paths';
import { AttemptResult } from './attempt-result';
import { shortId } from '@/lib/history/browser';
import { DeliveryTitle, EndpointName, OrganizationName } from './names';

function LastAttempt({ delivery }: { delivery: DeliveryView }): ReactNode {
  const t = useTranslations('history.deliveries');
  const { lastAttempt, nextAttemptAt } = delivery;
  if (lastAttempt === null) return <span className="text-muted">{t('notTried')}</span>;

  const { number, status, durationMs } = lastAttempt;
  return (
    <>
      <span className="line-clamp-2 md:max-w-56">
        {status === null ? (
          <AttemptResult attempt={lastAttempt} />
        ) : (
          t('answer', { status: String(status), durationMs })
        )}
      </span>
      <span className="text-xs text-muted">
        {nextAttemptAt === null
          ? t('attempt', { number })
          : t.rich('attemptAndNext', {
              number,
              time: () => <DueTime value={nextAttemptAt} />,
            })}
      </span>
    </>
  );
}

interface DeliveryTableProps {
  deliveries: readonly DeliveryView[];
  showOrganization?: boolean;
  showEndpoint?: boolean;
}

export function DeliveryTable({
  deliveries,
  showOrganization = true,
  showEndpoint = true,
}: DeliveryTableProps): ReactNode {
  const t = useTranslations('history');
  return (
    <Table
      label={t('deliveries.title')}
      rows={deliveries}
      rowKey={(delivery) => delivery.id}
      columns={[
        {
          header: t('fields.delivery'),
          cell: (delivery) => (
            <>
              <RowLink href={deliveryPath(delivery.id)} className="md:whitespace-nowrap">
                <DeliveryTitle delivery={delivery} />
              </RowLink>
              <span className="block text-xs text-muted">{shortId(delivery.id)}</span>
            </>
          ),
        },
        { header: t('fields.status'), cell: ({ status }) => <StatusBadge status={status} /> },
        showOrganization && {
          header: t('fields.organization'),
          cell: ({ organization }) => <OrganizationName organization={organization} />,
        },
        showEndpoint && {
          header: t('fields.endpoint'),
          cell: ({ endpoint }) => <EndpointName endpoint={endpoint} />,
        },
        {
          header: t('fields.lastAttempt'),
          cell: (delivery) => <LastAttempt delivery={delivery} />,
        },
        {
          header: t('fields.created'),
          align: 'right',
          cell: ({ createdAt }) => <Time value={createdAt} />,
        },
      ]}
    />
  );
}
