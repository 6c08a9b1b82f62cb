import { useTranslations } from 'next-intl';
import type { FailureCause } from '@/lib/destinations';
import { useSetup } from '../setup-context';

interface Result {
  cause: FailureCause | null;
  status: number | null;
}

/** Words what came of an attempt: the status that it got, or the cause of its failure. */
export function useResultText(): (result: Result) => string {
  const t = useTranslations();
  const seconds = useSetup().product.timeoutSeconds;
  return ({ cause, status }) =>
    cause === null && status === null
      ? t('polling.acknowledged')
      : t(`causes.${cause ?? 'status'}`, { status: String(status), seconds });
}
