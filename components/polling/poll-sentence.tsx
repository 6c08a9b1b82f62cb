import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Time } from '@/components/ui/time';
import type { DeliveryView } from '@/lib/history';

type PollState = 'waiting' | 'delivered' | 'unfetched';

/** Null unless polling explains the delivery. One that has ended goes by its last attempt. */
export function pollStateOf({ status, endpoint, lastAttempt }: DeliveryView): PollState | null {
  if (status === 'pending') return endpoint.mode === 'poll' ? 'waiting' : null;
  if (status === 'delivered') return lastAttempt?.status === null ? 'delivered' : null;
  return status === 'failed' && lastAttempt?.cause === 'unfetched' ? 'unfetched' : null;
}

export function PollSentence({ state, at }: { state: PollState; at: Date }): ReactNode {
  const t = useTranslations('polling.sentence');
  return t.rich(state, { time: () => <Time value={at} /> });
}
