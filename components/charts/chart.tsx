'use client';

import { clsx } from 'clsx';
import { useTranslations } from 'next-intl';
import { useState, type ReactNode } from 'react';
import { Time } from '@/components/ui/time';
import type { ChartRange, Period } from '@/lib/history';
import type { Counts, Series } from './series';

/** What any chart is drawn from. */
export interface ChartData {
  range: ChartRange;
  bars: readonly (Period & Counts)[];
  total: Counts;
}

export interface ChartProps {
  title: string;
  data: ChartData;
  series: readonly Series[];
}

export interface MarksProps {
  label: string;
  className: string;
  /** Hears the index of the period under the pointer. */
  onPoint?: (index: number | null) => void;
}

interface FrameProps extends ChartProps {
  /** The labels of the top, the middle and the bottom. */
  axis: readonly string[];
  isEmpty: boolean;
  formatValue: (value: number) => string;
  children: (props: MarksProps) => ReactNode;
}

/** The title, legend and axes. The legend gives the totals, or the values under the pointer. */
export function Chart({
  title,
  data,
  series,
  axis,
  isEmpty,
  formatValue,
  children,
}: FrameProps): ReactNode {
  const t = useTranslations('activity');
  const [pointedAt, setPointedAt] = useState<number | null>(null);
  const { bars, range } = data;
  const bar = pointedAt === null ? undefined : bars[pointedAt];
  const counts = bar ?? data.total;
  const ticks = [bars[0], bars[bars.length / 2]].filter((tick) => tick !== undefined);
  const isShort = range === 'hour' || range === 'day';

  return (
    <figure className="flex h-full flex-col">
      <figcaption className="flex items-baseline justify-between gap-x-3">
        <h2 className="font-semibold">{title}</h2>
        <span className="text-xs whitespace-nowrap text-muted">
          {bar === undefined ? (
            t(`range.${range}`)
          ) : (
            <>
              <Time value={bar.from} format="minute" /> –{' '}
              <Time value={bar.to} format={range === 'month' ? 'minute' : 'time'} />
            </>
          )}
        </span>
      </figcaption>
      <dl className="mt-1.5 mb-5 flex flex-wrap gap-x-4 gap-y-1 text-xs">
        {series.map(({ name, colour }) => (
          <div key={name} className="flex items-center gap-1.5">
            <dt className="flex items-center gap-1.5 text-muted">
              <span className={clsx('size-2 rounded-xs bg-current', colour)} />
              {t(`series.${name}`)}
            </dt>
            <dd className="font-medium tabular-nums">
              {typeof counts[name] === 'number' ? formatValue(counts[name]) : '–'}
            </dd>
          </div>
        ))}
      </dl>
      <div className="mt-auto grid grid-cols-[minmax(2.75rem,auto)_minmax(0,1fr)] gap-2 text-xs text-muted">
        <div
          aria-hidden
          className="-my-2 flex flex-col items-end justify-between whitespace-nowrap tabular-nums"
        >
          {axis.map((label, index) => (
            <span key={index}>{label}</span>
          ))}
        </div>
        <div className="relative border-y">
          <div className="absolute inset-x-0 top-1/2 border-t" />
          {children({
            label: t('chartLabel', { title }),
            onPoint: setPointedAt,
            className: 'relative h-36 w-full',
          })}
          {isEmpty && (
            <p className="absolute inset-0 m-auto size-fit bg-surface px-3">{t('none')}</p>
          )}
        </div>
        <div aria-hidden className="relative col-start-2 flex justify-between">
          {ticks.map(({ from }, index) => (
            <span key={index} className={clsx(index > 0 && 'absolute left-1/2 -translate-x-1/2')}>
              <Time value={from} format={isShort ? 'time' : 'day'} />
            </span>
          ))}
          {t('now')}
        </div>
      </div>
    </figure>
  );
}
