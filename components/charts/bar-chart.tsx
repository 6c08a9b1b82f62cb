'use client';

import { clsx } from 'clsx';
import { useFormatter, useTranslations } from 'next-intl';
import { useState, type ReactNode } from 'react';
import { Time } from '@/components/ui/time';
import type { Activity } from '@/lib/history';
import { Bars } from './bars';
import { axisTop, type Series } from './series';

interface BarChartProps {
  title: string;
  activity: Activity;
  series: readonly Series[];
}

/** Its legend gives the totals, or the values of the bar under the pointer. */
export function BarChart({ title, activity, series }: BarChartProps): ReactNode {
  const t = useTranslations('activity');
  const format = useFormatter();
  const [pointedAt, setPointedAt] = useState<number | null>(null);
  const { bars, range } = activity;
  const bar = pointedAt === null ? undefined : bars[pointedAt];
  const counts = bar ?? activity.total;
  const top = axisTop(bars, series);
  const isEmpty = series.every(({ name }) => !activity.total[name]);
  const ticks = [bars[0], bars[bars.length / 2]].filter((tick) => tick !== undefined);

  return (
    <figure>
      <figcaption className="flex flex-wrap items-baseline justify-between gap-x-3">
        <h2 className="font-semibold">{title}</h2>
        <span className="text-xs text-muted">
          {bar === undefined ? (
            t(`range.${range}`)
          ) : (
            <>
              <Time value={bar.from} format="minute" /> – <Time value={bar.to} format="minute" />
            </>
          )}
        </span>
      </figcaption>
      <dl className="mt-1.5 flex flex-wrap gap-x-4 gap-y-1 text-xs">
        {series.map(({ name, colour }) => (
          <div key={name} className="flex items-center gap-1.5">
            <dt className="flex items-center gap-1.5 text-muted">
              <span className={clsx('size-2 rounded-xs bg-current', colour)} />
              {t(`series.${name}`)}
            </dt>
            <dd className="font-medium tabular-nums">
              {counts[name] === null ? '–' : format.number(counts[name])}
            </dd>
          </div>
        ))}
      </dl>
      <div className="mt-5 grid grid-cols-[2.25rem_minmax(0,1fr)] gap-x-2 gap-y-2 text-xs text-muted">
        <div
          aria-hidden
          className="-my-2 flex flex-col items-end justify-between whitespace-nowrap tabular-nums"
        >
          {[top, top / 2, 0].map((value) => (
            <span key={value}>{format.number(value, { notation: 'compact' })}</span>
          ))}
        </div>
        <div className="relative border-y">
          <div className="absolute inset-x-0 top-1/2 border-t" />
          <Bars
            label={t('chartLabel', { title })}
            bars={bars}
            series={series}
            onPoint={setPointedAt}
            className="relative h-36 w-full"
          />
          {isEmpty && (
            <p className="absolute inset-0 m-auto size-fit bg-surface px-3">{t('none')}</p>
          )}
        </div>
        <div aria-hidden className="col-start-2 grid grid-cols-2">
          {ticks.map(({ from }, index) => (
            <span key={index} className="flex justify-between">
              <Time value={from} format={range === 'day' ? 'time' : 'date'} />
              {index > 0 && t('now')}
            </span>
          ))}
        </div>
      </div>
    </figure>
  );
}
