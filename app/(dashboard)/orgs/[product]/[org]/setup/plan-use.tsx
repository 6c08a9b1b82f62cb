import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Card } from '@/components/ui/card';
import { Meter } from '@/components/ui/meter';
import { Time } from '@/components/ui/time';
import { useSetup } from './setup-context';

const NEARLY_FULL = 0.8;

function toneOf(used: number, limit: number): 'accent' | 'warning' | 'danger' {
  if (used >= limit) return 'danger';
  return used >= limit * NEARLY_FULL ? 'warning' : 'accent';
}

export function PlanUse(): ReactNode {
  const t = useTranslations('setup.plan');
  const { planUse, product } = useSetup();
  const { used, limit, dropped, resetsAt } = planUse;
  const plan = product.planNames[planUse.plan] ?? planUse.plan;
  const time = (): ReactNode => <Time value={resetsAt} format="time" />;

  return (
    <Card aria-label={t('label')} className="flex flex-col gap-2.5 px-4 py-3.5 sm:px-5">
      <div className="flex flex-wrap items-baseline justify-between gap-x-6 gap-y-0.5">
        <p className="font-medium tabular-nums">
          {limit === null
            ? t('used', { used, ...product.noun })
            : t('usedOf', { used, limit, ...product.noun })}
        </p>
        <p className="text-muted">
          {limit === null ? t('unlimited', { plan }) : t.rich('resets', { plan, time })}
        </p>
      </div>
      {limit !== null && (
        <Meter label={t('label')} value={used} max={limit} tone={toneOf(used, limit)} />
      )}
      {dropped > 0 && (
        <p className="text-danger">{t('dropped', { count: dropped, ...product.noun })}</p>
      )}
    </Card>
  );
}
