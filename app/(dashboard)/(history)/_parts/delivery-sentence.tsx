import { useTranslations } from 'next-intl';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { Time } from '@/components/ui/time';
import type { AttemptSummary, DeliveryView } from '@/lib/history/history';
import { deliveryPath } from '@/lib/values/paths';
import { shortId } from '@/lib/history/short-id';

interface DeliverySentenceProps {
  delivery: DeliveryView;
  attempts: readonly AttemptSummary[];
  /** Said of an event, which may have gone in a batch. */
  ofEvent?: boolean;
}

/** What became of a delivery. Once it has arrived, that is said first, whatever a resend did. */
export function DeliverySentence({
  delivery,
  attempts,
  ofEvent = false,
}: DeliverySentenceProps): ReactNode {
  const t = useTranslations('outcomes.delivery');
  const { status, lastAttempt, createdAt } = delivery;
  const success = attempts.find((attempt) => attempt.cause === null);

  function say(key: Parameters<typeof t>[0], time: Date | null | undefined): ReactNode {
    return t.rich(key, {
      inBatch: String(ofEvent && delivery.kind === 'batch'),
      count: delivery.attemptCount,
      number: success?.number ?? delivery.attemptCount,
      time: () => <Time value={time ?? createdAt} />,
      batch: () => (
        <Link href={deliveryPath(delivery.id)} prefetch={false} className="link whitespace-nowrap">
          {shortId(delivery.id)}
        </Link>
      ),
    });
  }

  if (success !== undefined && status !== 'delivered') {
    return say(status === 'pending' ? 'resending' : 'resendEnded', success.startedAt);
  }
  switch (status) {
    case 'delivered': {
      const wasResent = success !== undefined && success.number < delivery.attemptCount;
      return say(wasResent ? 'deliveredAgain' : 'delivered', lastAttempt?.startedAt);
    }
    case 'pending':
      return say(lastAttempt === null ? 'queued' : 'retrying', delivery.nextAttemptAt);
    case 'failed':
      return say('failed', lastAttempt?.startedAt);
    case 'cancelled':
      return say(delivery.cancelReason === 'paused' ? 'paused' : 'deleted', delivery.endedAt);
  }
}
