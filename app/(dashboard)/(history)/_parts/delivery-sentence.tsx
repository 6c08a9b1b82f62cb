import { useTranslations } from 'next-intl';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { PollSentence, pollStateOf } from '@/components/polling/poll-sentence';
import { Time } from '@/components/ui/time';
import type { AttemptSummary, DeliveryView } from '@/lib/history';
import { deliveryPath } from '@/lib/values/paths';
import { shortId } from '@/lib/history/browser';
import { HeldSentence } from './turn';

interface DeliverySentenceProps {
  delivery: DeliveryView;
  attempts: readonly AttemptSummary[];
  /** Said of an event, which may have gone in a batch. */
  ofEvent?: boolean;
}

export function DeliveryLink({ id }: { id: string }): ReactNode {
  return (
    <Link href={deliveryPath(id)} prefetch={false} className="link whitespace-nowrap">
      {shortId(id)}
    </Link>
  );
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
      batch: () => <DeliveryLink id={delivery.id} />,
      other: () => <DeliveryLink id={delivery.replacedBy ?? delivery.replaces ?? delivery.id} />,
    });
  }

  if (
    delivery.isWithdrawn &&
    !delivery.isReplaced &&
    !delivery.isRepeat &&
    status !== 'delivered'
  ) {
    return say('withdrawn', null);
  }
  if (delivery.isReplaced) {
    if (success !== undefined) return say('deliveredAndReplaced', success.startedAt);
    return say(delivery.replacedBy === null ? 'summarizedInstead' : 'replaced', null);
  }
  if (success !== undefined && (status !== 'delivered' || lastAttempt?.cause)) {
    return say(status === 'pending' ? 'resending' : 'resendEnded', success.startedAt);
  }
  if (delivery.isRepeat && status !== 'delivered') {
    // Only a replay repeats events without taking the place of an earlier delivery.
    if (delivery.replaces === null) {
      return say(status === 'pending' ? 'replaying' : 'replayEnded', null);
    }
    return say(status === 'pending' ? 'repeating' : 'repeatEnded', null);
  }
  const pollState = pollStateOf(delivery);
  if (pollState !== null)
    return <PollSentence state={pollState} at={lastAttempt?.startedAt ?? createdAt} />;
  switch (status) {
    case 'delivered': {
      const wasResent = success !== undefined && success.number < delivery.attemptCount;
      return say(wasResent ? 'deliveredAgain' : 'delivered', lastAttempt?.startedAt);
    }
    case 'pending':
      if (delivery.isHeld) return <HeldSentence waitsFor={delivery.waitsFor} />;
      return say(lastAttempt === null ? 'queued' : 'retrying', delivery.nextAttemptAt);
    case 'failed':
      return say(lastAttempt?.cause === 'expired' ? 'expired' : 'failed', lastAttempt?.startedAt);
    case 'cancelled':
      if (delivery.cancelReason === 'skipped') return say('skipped', delivery.endedAt);
      return say(delivery.cancelReason === 'paused' ? 'paused' : 'deleted', delivery.endedAt);
  }
}
