import { CircleCheck, CircleX } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { Card, CardHeader } from '@/components/ui/card';
import { CodeBlock } from '@/components/ui/code-block';
import { Time } from '@/components/ui/time';
import type { AttemptView } from '@/lib/history';
import { AttemptResult } from '../../_parts/attempt-result';

function Attempt({ attempt, isLast }: { attempt: AttemptView; isLast: boolean }): ReactNode {
  const t = useTranslations('history');
  const { number, durationMs, response } = attempt;
  return (
    <li className="flex gap-3 px-4 py-3 sm:px-5">
      {attempt.cause === null ? (
        <CircleCheck className="mt-0.5 text-success" />
      ) : (
        <CircleX className="mt-0.5 text-danger" />
      )}
      <div className="min-w-0 grow space-y-1">
        <div className="flex flex-wrap items-center gap-x-3">
          <h3 className="font-medium">{t('deliveries.attempt', { number })}</h3>
          {attempt.extra && <Badge>{t('delivery.extra')}</Badge>}
          <span className="ml-auto text-muted tabular-nums">
            {t('milliseconds', { durationMs })} · <Time value={attempt.startedAt} />
          </span>
        </div>
        <p>
          <AttemptResult attempt={attempt} />.
        </p>
        {response && (
          <details open={isLast}>
            <summary className="w-fit rounded-xs text-muted">{t('delivery.answer')}</summary>
            <div className="mt-2">
              <CodeBlock label={t('delivery.answerLabel', { number })} code={response} wrap />
            </div>
          </details>
        )}
      </div>
    </li>
  );
}

export function Attempts({ attempts }: { attempts: readonly AttemptView[] }): ReactNode {
  const t = useTranslations('history.delivery');
  return (
    <Card>
      <CardHeader title={t('attempts')} />
      <ol aria-label={t('attempts')} className="divide-y">
        {attempts.toReversed().map((attempt, index) => (
          <Attempt key={attempt.number} attempt={attempt} isLast={index === 0} />
        ))}
      </ol>
    </Card>
  );
}
