import { CircleCheck } from 'lucide-react';
import type { Metadata } from 'next';
import { getTranslations } from 'next-intl/server';
import type { ReactNode } from 'react';
import { loadPage } from '@/app/_server/load-page';
import { queryOf, type QueryProps } from '@/app/_server/page-props';
import { RangeLinks } from '@/components/charts/range-links';
import { Card } from '@/components/ui/card';
import { EmptyState } from '@/components/ui/empty-state';
import { PageHeader } from '@/components/ui/page-header';
import { Pager } from '@/components/ui/pager';
import { StatusBadge } from '@/components/ui/status-badge';
import { RowLink, Table } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import { chartRanges } from '@/lib/history';
import { listFailures } from '@/lib/overview';
import { deliveryPath } from '@/lib/values/paths';
import { withQuery } from '@/lib/values/with-query';
import { BadFilter } from '../../_parts/list-parts';
import { badFilterOf } from '../../_parts/load-list';
import { DeliveryTitle, EndpointName, OrganizationName } from '../../_parts/names';
import { CauseName } from '../cause-name';

export async function generateMetadata(): Promise<Metadata> {
  return { title: (await getTranslations('overview'))('failedAttempts') };
}

export default async function FailuresPage(props: QueryProps): Promise<ReactNode> {
  const t = await getTranslations();
  const query = await queryOf(props);
  const failures = await loadPage((ctx, actor) =>
    listFailures(ctx, actor, query).catch(badFilterOf),
  );
  if ('badFilter' in failures) return <BadFilter path="/overview" name={failures.badFilter} />;

  const { range, cause, status, items, nextCursor } = failures;
  return (
    <>
      <PageHeader
        back={{ href: withQuery('/overview', { range }), label: t('overview.title') }}
        title={t('overview.failedAttempts')}
        description={<CauseName cause={cause} status={status} />}
        actions={
          <RangeLinks
            ranges={chartRanges}
            current={range}
            hrefOf={(other) => withQuery('/overview/failures', { cause, status, range: other })}
          />
        }
      />
      <Card>
        {items.length === 0 ? (
          <EmptyState icon={CircleCheck} title={t('activity.none')} />
        ) : (
          <Table
            label={t('overview.failedAttempts')}
            rows={items}
            rowKey={({ deliveryId, number }) => `${deliveryId} ${number}`}
            columns={[
              {
                header: t('history.fields.delivery'),
                cell: ({ delivery, number }) => (
                  <>
                    <RowLink href={deliveryPath(delivery.id)}>
                      <DeliveryTitle delivery={delivery} />
                    </RowLink>
                    <span className="block text-xs text-muted">
                      {t('history.deliveries.attempt', { number })}
                    </span>
                  </>
                ),
              },
              {
                header: t('history.fields.organization'),
                cell: ({ delivery }) => <OrganizationName organization={delivery.organization} />,
              },
              {
                header: t('history.fields.endpoint'),
                cell: ({ delivery }) => <EndpointName endpoint={delivery.endpoint} />,
              },
              {
                header: t('overview.statusNow'),
                cell: ({ delivery }) => <StatusBadge status={delivery.status} />,
              },
              {
                header: t('history.fields.time'),
                align: 'right',
                cell: ({ startedAt }) => <Time value={startedAt} />,
              },
            ]}
          />
        )}
        <Pager nextCursor={nextCursor} />
      </Card>
    </>
  );
}
