import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { AttemptSummary } from '@/lib/history';
import { SECOND } from '@/lib/values/time';

/** What came of an attempt, in the viewer's language and without a full stop. */
export function AttemptResult({ attempt }: { attempt: AttemptSummary }): ReactNode {
  const t = useTranslations();
  // Only a reader's acknowledgement succeeds without a status.
  if (attempt.cause === null && attempt.status === null) return t('polling.acknowledged');
  const status = String(attempt.status);
  // The product's limit may have changed since, so the wait is taken from the attempt itself.
  const seconds = Math.round(attempt.durationMs / SECOND);
  return t(`causes.${attempt.cause ?? 'status'}`, { status, seconds });
}
