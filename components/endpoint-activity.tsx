'use client';

import { useTranslations } from 'next-intl';
import Link from 'next/link';
import type { ReactNode } from 'react';
import type { Activity } from '@/lib/history';
import { activityPath } from '@/lib/values/paths';
import { Bars } from './charts/bars';
import { attemptSeries } from './charts/series';
import type { ReadHandler } from './data/read-format';
import { REFRESH_MS, useRead } from './data/use-read';

/** An endpoint's last 24 hours at a glance, as a link to its charts. It reads its own data. */
export function EndpointActivity({ endpointId }: { endpointId: string }): ReactNode {
  const t = useTranslations('activity.compact');
  const { data: activity, isError } = useRead<ReadHandler<Activity>>('/api/reads/activity', {
    query: { id: endpointId },
    refetchInterval: REFRESH_MS,
  });

  function summaryOf({ total }: Activity): string {
    const dropped = total.overQuota + total.backlogFull;
    if (total.attempts + dropped === 0) return t('quiet');
    return t('summary', {
      delivered: total.delivered,
      failed: total.attempts - total.delivered,
      dropped,
    });
  }

  return (
    <Link
      href={activityPath(endpointId)}
      prefetch={false}
      className="group/activity block max-w-64 rounded-xs"
    >
      <div className="h-8 border-b border-line-strong">
        {activity && (
          <Bars
            label={t('label')}
            bars={activity.bars}
            series={attemptSeries}
            className="size-full"
          />
        )}
      </div>
      <span className="mt-1 block text-xs text-muted group-hover/activity:text-ink group-hover/activity:underline">
        {activity ? summaryOf(activity) : t('label')}
        {isError && ` · ${t('stale')}`}
      </span>
    </Link>
  );
}
