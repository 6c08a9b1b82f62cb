import { clsx } from 'clsx';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Card, CardBody, CardHeader } from '@/components/ui/card';
import { Time } from '@/components/ui/time';
import type { TimelineStep } from '@/lib/history';
import { AttemptResult } from '../../_parts/attempt-result';
import { DeliveryLink } from '../../_parts/delivery-sentence';
import { shortId } from '@/lib/history/browser';
import { hostOf } from '../../_parts/names';

function StepText({ step }: { step: TimelineStep }): ReactNode {
  const t = useTranslations('history.timeline');
  if (step.kind === 'queued') return t('queued', { kind: step.delivery.kind });
  if ('reason' in step) return t(step.kind, { reason: step.reason });
  if (step.kind === 'redrafted') {
    return t.rich('redrafted', { other: () => <DeliveryLink id={step.earlierId} /> });
  }
  if (step.kind === 'withdrawn' || step.kind === 'erased') {
    return step.by === null ? t(step.kind) : t(`${step.kind}By`, { by: step.by });
  }
  if (step.kind !== 'attempt') return t(step.kind);
  return t.rich('attempt', {
    number: step.attempt.number,
    result: () => <AttemptResult attempt={step.attempt} />,
  });
}

function dotClass(step: TimelineStep): string {
  if (step.kind === 'attempt') return step.attempt.cause === null ? 'bg-success' : 'bg-danger';
  if (step.kind === 'expired') return 'bg-danger';
  return step.kind === 'next' ? 'border-2 border-accent-ink bg-surface' : 'bg-line-strong';
}

export function Timeline({ steps }: { steps: readonly TimelineStep[] }): ReactNode {
  const t = useTranslations('history.timeline');
  return (
    <Card>
      <CardHeader title={t('title')} />
      <CardBody>
        <ol aria-label={t('title')}>
          {steps.map((step, index) => (
            <li
              key={index}
              className="group relative flex gap-x-4 pb-3 pl-6 last:pb-0 max-sm:flex-col"
            >
              <span className="absolute top-2 left-1 h-full w-0.5 bg-line group-last:hidden" />
              <span
                className={clsx('absolute top-1.25 left-0 size-2.5 rounded-full', dotClass(step))}
              />
              <span className="shrink-0 text-muted sm:w-32">
                <Time value={step.at} />
              </span>
              <span className="min-w-0 grow wrap-anywhere">
                <StepText step={step} />
              </span>
              {step.endpoint && (
                <span className="flex shrink-0 gap-1 text-xs/5 text-muted sm:max-w-56">
                  <span className="truncate">{hostOf(step.endpoint.origin)}</span>
                  <span className="shrink-0">{shortId(step.endpoint.id)}</span>
                </span>
              )}
            </li>
          ))}
        </ol>
      </CardBody>
    </Card>
  );
}
