import { useFormatter, useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { attemptSeries, dropSeries, timeSeries } from '@/components/charts/series';
import { Table, type Column } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import type { ActivityBar } from '@/lib/history';

/** The charts' numbers, for those who cannot see them or point at them. */
export function ActivityTable({ bars }: { bars: readonly ActivityBar[] }): ReactNode {
  const t = useTranslations();
  const format = useFormatter();
  const counts = [...attemptSeries, ...dropSeries, ...timeSeries].map(
    ({ name }): Column<ActivityBar> => ({
      header: t(`activity.series.${name}`),
      align: 'right',
      cell: (bar) => (bar[name] === null ? '–' : format.number(bar[name])),
    }),
  );

  return (
    <details>
      <summary className="px-4 py-3 text-muted -outline-offset-2 sm:px-5">
        {t('activity.table')}
      </summary>
      <Table
        label={t('activity.title')}
        rows={bars.toReversed()}
        rowKey={(bar) => bar.from.toISOString()}
        columns={[
          {
            header: t('history.fields.from'),
            cell: (bar) => <Time value={bar.from} format="minute" />,
          },
          ...counts,
        ]}
      />
    </details>
  );
}
