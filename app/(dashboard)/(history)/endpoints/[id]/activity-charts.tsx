'use client';

import { useFormatter, useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { GET } from '@/app/api/reads/endpoint/route';
import { BarChart } from '@/components/charts/bar-chart';
import { ChartTable } from '@/components/charts/chart-table';
import { RangeLinks } from '@/components/charts/range-links';
import { useFormats } from '@/components/charts/use-formats';
import { attemptSeries, dropSeries, timeSeries } from '@/components/charts/series';
import { REFRESH_MS, useRead } from '@/components/data/use-read';
import { useOrganizationInSidebar } from '@/components/frame/frame-context';
import { ButtonLink } from '@/components/ui/button';
import { Card, CardBody, CardHeader } from '@/components/ui/card';
import { PageHeader } from '@/components/ui/page-header';
import { activityRanges, MAX_UNSENT } from '@/lib/history/browser';
import { ALERT_PRODUCT_ID } from '@/lib/values/alerts';
import { activityPath, endpointPath } from '@/lib/values/paths';
import { withQuery } from '@/lib/values/with-query';
import type { EndpointReport } from '@/lib/history';
import { DeliveryTable } from '../../_parts/delivery-table';
import { Figure, Figures } from '../../_parts/figure';
import { StaleNotice } from '../../_parts/list-parts';
import { EndpointStatusBadge, EndpointTraits, hostOf } from '../../_parts/names';

function Totals({
  report: { total, unsent },
  plural,
}: {
  report: EndpointReport;
  plural: string;
}): ReactNode {
  const t = useTranslations();
  const format = useFormatter();
  const { attempts, delivered, successRate, averageMs, slowestMs } = total;
  const { rate } = useFormats();
  const dropped = total.overQuota + total.backlogFull;
  const counted = (count: number): string =>
    count > MAX_UNSENT ? `${format.number(MAX_UNSENT)}+` : format.number(count);

  return (
    <Figures>
      <Figure
        label={t('activity.successRate')}
        value={successRate === null ? '–' : rate(successRate)}
        hint={t('activity.successRateHint', { delivered, attempts })}
      />
      <Figure
        label={t('activity.failed')}
        value={counted(unsent.failed)}
        hint={t('activity.failedHint')}
        isAlarming={unsent.failed > 0}
      />
      <Figure
        label={t('activity.dropped', { plural })}
        value={counted(unsent.dropped)}
        hint={t('activity.droppedHint', { dropped })}
        isAlarming={unsent.dropped > 0}
      />
      <Figure
        label={t('activity.answerTime')}
        value={averageMs === null ? '–' : t('history.milliseconds', { durationMs: averageMs })}
        hint={slowestMs !== null && t('activity.answerTimeHint', { slowestMs })}
      />
    </Figures>
  );
}

function LatestDeliveries({ report: { endpoint, latest } }: { report: EndpointReport }): ReactNode {
  const t = useTranslations();
  const { productId: product, externalId: organization } = endpoint.organization;
  // The internal organization of an alert endpoint is no choice of the list's filter.
  const owner = product === ALERT_PRODUCT_ID ? {} : { product, organization };
  const all = (
    <ButtonLink size="sm" href={withQuery('/deliveries', { ...owner, endpoint: endpoint.id })}>
      {t('history.delivery.showAll')}
    </ButtonLink>
  );
  return (
    <Card>
      <CardHeader title={t('activity.latest')} actions={all} />
      <DeliveryTable deliveries={latest} showOrganization={false} showEndpoint={false} />
    </Card>
  );
}

export function ActivityCharts({
  first,
  plural,
}: {
  first: EndpointReport;
  plural: string;
}): ReactNode {
  const t = useTranslations('activity');
  const { data: activity, isError } = useRead<typeof GET>('/api/reads/endpoint', {
    query: { id: first.endpoint.id, range: first.range },
    initialData: first,
    refetchInterval: REFRESH_MS,
  });
  const { endpoint } = activity;
  useOrganizationInSidebar(endpoint.organization);

  const ranges = (
    <RangeLinks
      ranges={activityRanges}
      current={activity.range}
      hrefOf={(range) => withQuery(activityPath(endpoint.id), { range })}
    />
  );

  return (
    <>
      <PageHeader
        back={{
          href: endpointPath(endpoint.organization, endpoint.id),
          label: endpoint.organization.name,
        }}
        title={hostOf(endpoint.origin)}
        badge={<EndpointStatusBadge endpoint={endpoint} />}
        description={<EndpointTraits endpoint={endpoint} />}
        actions={ranges}
      />
      <StaleNotice isStale={isError} />
      <Totals report={activity} plural={plural} />
      <Card>
        <CardBody>
          <BarChart title={t('attempts')} data={activity} series={attemptSeries} />
        </CardBody>
        <div className="grid border-y max-lg:divide-y lg:grid-cols-2 lg:divide-x">
          <CardBody>
            <BarChart title={t('dropped', { plural })} data={activity} series={dropSeries} />
          </CardBody>
          <CardBody>
            <BarChart title={t('answerTimes')} data={activity} series={timeSeries} />
          </CardBody>
        </div>
        <ChartTable
          bars={activity.bars}
          series={[...attemptSeries, ...dropSeries, ...timeSeries]}
        />
      </Card>
      {activity.latest.length > 0 && <LatestDeliveries report={activity} />}
    </>
  );
}
