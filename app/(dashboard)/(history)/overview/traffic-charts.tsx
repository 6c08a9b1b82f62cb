import { ChevronRight } from 'lucide-react';
import { useFormatter, useTranslations } from 'next-intl';
import Link from 'next/link';
import type { ReactNode } from 'react';
import type { GET } from '@/app/api/reads/traffic/route';
import { BarChart } from '@/components/charts/bar-chart';
import { ChartTable } from '@/components/charts/chart-table';
import { durationScale, LineChart, rateScale } from '@/components/charts/line-chart';
import { attemptSeries, delaySeries, rateSeries } from '@/components/charts/series';
import { useFormats } from '@/components/charts/use-formats';
import { REFRESH_MS, useRead } from '@/components/data/use-read';
import { Card, CardBody } from '@/components/ui/card';
import type { Traffic } from '@/lib/overview';
import { withQuery } from '@/lib/values/with-query';
import { StaleNotice } from '../_parts/list-parts';
import { CauseName } from './cause-name';
import { Badge } from '@/components/ui/badge';

function FailuresByCause({ traffic: { failures, range } }: { traffic: Traffic }): ReactNode {
  const t = useTranslations('overview');
  const format = useFormatter();
  const most = failures[0]?.attempts ?? 1;

  return (
    <div className="flex h-full flex-col">
      <div className="flex items-baseline justify-between gap-3">
        <h2 className="font-semibold">{t('byCause')}</h2>
        <span className="text-xs text-muted">{t('failedAttempts')}</span>
      </div>
      {failures.length === 0 ? (
        <p className="m-auto py-6 text-xs text-muted">{t('noFailures')}</p>
      ) : (
        <ul aria-label={t('byCause')} className="-mx-2 mt-2 max-h-56 overflow-y-auto">
          {failures.map(({ cause, status, attempts, endpoints }) => (
            <li key={`${cause} ${status}`}>
              <Link
                href={withQuery('/overview/failures', { cause, status, range })}
                prefetch={false}
                className="block rounded-lg px-2 py-2 -outline-offset-2 hover:bg-subtle/60"
              >
                <span className="flex items-center gap-2">
                  <span className="flex min-w-0 grow flex-wrap items-center gap-x-2">
                    <CauseName cause={cause} status={status} />
                    {endpoints > 0 && (
                      <Badge tone="danger">{t('failingNow', { count: endpoints })}</Badge>
                    )}
                  </span>
                  <span className="font-medium tabular-nums">{format.number(attempts)}</span>
                  <ChevronRight className="text-muted" />
                </span>
                <svg aria-hidden className="mt-1.5 h-1 w-full rounded-full bg-subtle">
                  <rect
                    width={`${Math.max(1, (100 * attempts) / most)}%`}
                    height="100%"
                    rx={2}
                    className="fill-chart-bad"
                  />
                </svg>
              </Link>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}

/** `isQuiet` is for when the page already says that it cannot be refreshed. */
export function TrafficCharts({ first, isQuiet }: { first: Traffic; isQuiet: boolean }): ReactNode {
  const t = useTranslations();
  const { rate, duration } = useFormats();
  const { data: traffic, isError } = useRead<typeof GET>('/api/reads/traffic', {
    query: { range: first.range },
    initialData: first,
    // Bars of an hour or more hardly move in a few seconds.
    refetchInterval: first.range === 'hour' ? REFRESH_MS : 5 * REFRESH_MS,
  });

  return (
    <>
      <StaleNotice isStale={isError && !isQuiet} />
      <Card>
        <div className="grid gap-px border-b bg-line *:min-w-0 *:bg-surface lg:grid-cols-2">
          <CardBody>
            <BarChart title={t('overview.traffic')} data={traffic} series={attemptSeries} />
          </CardBody>
          <CardBody>
            <LineChart
              title={t('activity.successRate')}
              data={traffic}
              series={rateSeries}
              scaleOf={rateScale}
              formatValue={rate}
            />
          </CardBody>
          <CardBody>
            <LineChart
              title={t('overview.deliveryDelay')}
              data={traffic}
              series={delaySeries}
              scaleOf={durationScale}
              formatValue={duration}
            />
          </CardBody>
          <CardBody>
            <FailuresByCause traffic={traffic} />
          </CardBody>
        </div>
        <ChartTable
          bars={traffic.bars}
          series={[...attemptSeries, ...rateSeries, ...delaySeries]}
          formats={{ successRate: rate, medianDelayMs: duration, p95DelayMs: duration }}
        />
      </Card>
    </>
  );
}
