import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { FailureGroup } from '@/lib/overview';

/** Products differ in their time-outs, so a group of all of them names none. */
export function CauseName({ cause, status }: Pick<FailureGroup, 'cause' | 'status'>): ReactNode {
  const t = useTranslations();
  if (cause === 'timeout') return t('overview.timeout');
  if (cause === 'status') return t('overview.answered', { status: String(status) });
  return t(`causes.${cause}`, { status: String(status), seconds: 0 });
}
