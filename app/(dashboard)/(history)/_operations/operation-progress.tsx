'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { GET } from '@/app/api/reads/operations/route';
import { REFRESH_MS, useRead } from '@/components/data/use-read';
import { Meter } from '@/components/ui/meter';
import { Notice } from '@/components/ui/notice';
import { Time } from '@/components/ui/time';
import type { OperationView } from '@/lib/operations';
import { hostOf } from '../_parts/names';

interface OperationNoticeProps {
  operation: OperationView;
  /** For a page on which its organization and endpoint do not go without saying. */
  withPlace?: boolean;
}

export function OperationNotice({ operation, withPlace }: OperationNoticeProps): ReactNode {
  const t = useTranslations('operations');
  const { kind, status, stoppedBy, done, total, arrived, organization, origin } = operation;
  const place = withPlace ? [organization?.name, origin && hostOf(origin)] : [];
  const facts = (
    <p className="text-muted">
      {place.map((name) => name && `${name} · `)}
      <Time value={operation.createdAt} />
    </p>
  );

  if (status === 'running') {
    return (
      <Notice title={t(`${kind}.running`, { done, total })}>
        {facts}
        <div className="mt-2">
          <Meter role="progressbar" label={t('progress')} value={done} max={total} />
        </div>
      </Notice>
    );
  }
  return (
    <Notice
      tone={stoppedBy === null ? 'success' : 'warning'}
      title={t(`${kind}.finished`, { done })}
    >
      {stoppedBy !== null && <p>{t(`stoppedBy.${stoppedBy}`, { done, total })}</p>}
      {arrived !== null && arrived > 0 && <p>{t('preview.arrived', { count: arrived })}</p>}
      {facts}
    </Notice>
  );
}

interface RecentOperationsProps {
  query: { product?: string; organization?: string };
  first: OperationView[];
}

export function RecentOperations({ query, first }: RecentOperationsProps): ReactNode {
  const { data: operations } = useRead<typeof GET>('/api/reads/operations', {
    query,
    initialData: first,
    refetchInterval: REFRESH_MS,
  });
  return (
    <div className="flex flex-col gap-2 empty:hidden">
      {operations.map((operation) => (
        <OperationNotice key={operation.id} operation={operation} withPlace />
      ))}
    </div>
  );
}
