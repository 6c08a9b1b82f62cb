import { CircleAlert, CircleCheck } from 'lucide-react';
import { useTranslations } from 'next-intl';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { EndpointActivity } from '@/components/endpoint-activity';
import { FilterFacts } from '@/components/filters/filter-words';
import { Fact } from '@/components/ui/facts';
import { DueTime, RelativeTime } from '@/components/ui/time';
import { deliveryPath } from '@/lib/values/paths';
import type { SetupEndpoint } from '@/lib/endpoints';
import { useSetup } from '../setup-context';
import { successfulTestOf } from './successful-test';
import { useResultText } from './use-result-text';
import { SecurityFacts } from '@/components/receiver-security/security-facts';

interface FactProps {
  endpoint: SetupEndpoint;
}

const detail = 'mt-0.5 text-xs text-muted';

function Subscription({ endpoint }: FactProps): ReactNode {
  const t = useTranslations('setup.endpoint');
  const { mode, summaryMinutes, eventTypes, headerNames, rateLimitPerMinute: rate } = endpoint;

  return (
    <Fact label={t('gets')}>
      {t(`mode.${mode}`, { minutes: summaryMinutes ?? 0 })}
      <p className={`${detail} line-clamp-6`}>{eventTypes?.join(', ') ?? t('allTypes')}</p>
      <FilterFacts endpoint={endpoint} className={detail} />
      <SecurityFacts endpoint={endpoint} className={detail} />
      {endpoint.ordered && <p className={detail}>{t('ordered')}</p>}
      {rate !== null && <p className={detail}>{t('rate', { rate })}</p>}
      {headerNames.length > 0 && (
        <p className={detail}>{t('headers', { names: headerNames.join(', ') })}</p>
      )}
    </Fact>
  );
}

function LastDelivery({ endpoint }: FactProps): ReactNode {
  const t = useTranslations('setup.endpoint');
  const resultText = useResultText();
  const test = successfulTestOf(endpoint);
  const lastAttempt = test ?? endpoint.lastAttempt;
  if (lastAttempt === null) return <Fact label={t('last')}>{t('noneYet')}</Fact>;

  const isDelivered = lastAttempt.cause === null;
  return (
    <Fact label={t('last')}>
      <div className="flex gap-1.5">
        {isDelivered ? (
          <CircleCheck className="mt-0.5 text-success" />
        ) : (
          <CircleAlert className="mt-0.5 text-danger" />
        )}
        <div className="min-w-0">
          <Link
            href={deliveryPath(lastAttempt.deliveryId)}
            prefetch={false}
            className="rounded-xs hover:underline"
          >
            {isDelivered && lastAttempt.status !== null
              ? t(test === null ? 'delivered' : 'testDelivered', {
                  status: String(lastAttempt.status),
                })
              : resultText(lastAttempt)}
          </Link>
          <p className={detail}>
            <RelativeTime value={lastAttempt.at} />
          </p>
        </div>
      </div>
    </Fact>
  );
}

function Queue({ endpoint }: FactProps): ReactNode {
  const t = useTranslations('setup.endpoint');
  const { product, countLimit } = useSetup();
  const { pending, waiting, nextRetryAt } = endpoint.queue;
  const counted = (count: number): { count: number; more: string } => {
    return { count, more: count >= countLimit ? '+' : '' };
  };

  return (
    <Fact label={t('queued')}>
      {pending + waiting === 0 && t('nothingQueued')}
      {pending > 0 && <p>{t('pending', counted(pending))}</p>}
      {waiting > 0 && <p>{t('waiting', { ...counted(waiting), ...product.noun })}</p>}
      {nextRetryAt !== null && (
        <p className={detail}>
          {t.rich('nextRetry', { time: () => <DueTime value={nextRetryAt} /> })}
        </p>
      )}
    </Fact>
  );
}

export function EndpointFacts({ endpoint }: FactProps): ReactNode {
  const t = useTranslations('setup.endpoint');
  return (
    <dl className="grid grid-cols-2 gap-x-6 gap-y-4 md:grid-cols-4">
      <Subscription endpoint={endpoint} />
      <LastDelivery endpoint={endpoint} />
      <Queue endpoint={endpoint} />
      <Fact label={t('lastDay')}>
        <EndpointActivity endpointId={endpoint.id} />
      </Fact>
    </dl>
  );
}
