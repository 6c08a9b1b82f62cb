import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Badge, type Tone } from '@/components/ui/badge';
import type { Outcome } from '@/lib/delivery';

/** What the settings asked for is neutral. Only a loss stands out. */
const tones: Record<Outcome, Tone> = {
  waiting: 'accent',
  pending: 'accent',
  delivered: 'success',
  failed: 'danger',
  summarized: 'neutral',
  not_subscribed: 'neutral',
  filtered: 'neutral',
  other_environment: 'neutral',
  over_quota: 'warning',
  backlog_full: 'warning',
  paused: 'warning',
  cancelled: 'neutral',
  withdrawn: 'neutral',
};

export function OutcomeBadge({
  outcome,
  count = 1,
}: {
  outcome: Outcome;
  count?: number;
}): ReactNode {
  const t = useTranslations('outcomes.label');
  return (
    <Badge tone={tones[outcome]} dot>
      {t(outcome)}
      {count > 1 && ` × ${count}`}
    </Badge>
  );
}
