'use client';

import { useFormatter, useTranslations } from 'next-intl';
import { useState, type ReactNode } from 'react';
import { Table, type Column } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import type { ChartData } from './chart';
import type { Series } from './series';

interface ChartTableProps {
  bars: ChartData['bars'];
  series: readonly Series[];
  /** For those series that are no plain numbers. */
  formats?: Partial<Record<Series['name'], (value: number) => string>>;
}

/** The charts' numbers, for those who cannot see them or point at them. */
export function ChartTable({ bars, series, formats = {} }: ChartTableProps): ReactNode {
  const t = useTranslations();
  const format = useFormatter();
  const [isOpen, setOpen] = useState(false);
  const counts = series.map(({ name }): Column<ChartData['bars'][number]> => ({
    header: t(`activity.series.${name}`),
    align: 'right',
    cell({ [name]: value }) {
      if (typeof value !== 'number') return '–';
      return formats[name]?.(value) ?? format.number(value);
    },
  }));

  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary className="px-4 py-3 text-muted -outline-offset-2 hover:text-ink sm:px-5">
        {t('activity.table')}
      </summary>
      {isOpen && (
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
      )}
    </details>
  );
}
