import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { RowLink, Table } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import type { EventView, OutcomeView, WithoutData } from '@/lib/history';
import { outcomes as allOutcomes } from '@/lib/delivery/browser';
import { eventPath } from '@/lib/values/paths';
import { OrganizationName } from './names';
import { OutcomeBadge } from './outcome-badge';

function OutcomeTally({ outcomes }: { outcomes: readonly OutcomeView[] }): ReactNode {
  const t = useTranslations('outcomes');
  if (outcomes.length === 0) return <Badge>{t('noEndpointsLabel')}</Badge>;
  return (
    <div className="flex flex-wrap gap-1">
      {allOutcomes.map((outcome) => {
        const count = outcomes.filter((each) => each.outcome === outcome).length;
        return count > 0 && <OutcomeBadge key={outcome} outcome={outcome} count={count} />;
      })}
    </div>
  );
}

interface EventTableProps {
  label: string;
  events: readonly WithoutData<EventView>[];
  showOrganization?: boolean;
}

export function EventTable({ label, events, showOrganization = true }: EventTableProps): ReactNode {
  const t = useTranslations();
  return (
    <Table
      label={label}
      rows={events}
      rowKey={(event) => event.id}
      columns={[
        {
          header: t('history.fields.type'),
          cell: ({ id, type, environment }) => (
            <span className="flex items-center gap-2">
              <RowLink href={eventPath(id)}>{type}</RowLink>
              {environment === 'test' && <Badge>{t('common.environment.test')}</Badge>}
            </span>
          ),
        },
        {
          header: t('history.fields.reference'),
          cell: ({ id, references }) => (
            <span className="block font-mono text-xs/5 md:max-w-52 md:truncate">
              {references[0] ?? id}
            </span>
          ),
        },
        showOrganization && {
          header: t('history.fields.organization'),
          cell: ({ organization }) => <OrganizationName organization={organization} />,
        },
        {
          header: t('history.fields.outcome'),
          cell: ({ outcomes }) => <OutcomeTally outcomes={outcomes} />,
        },
        {
          header: t('history.fields.received'),
          align: 'right',
          cell: ({ receivedAt }) => <Time value={receivedAt} />,
        },
      ]}
    />
  );
}
