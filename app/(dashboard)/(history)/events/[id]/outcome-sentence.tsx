import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { FilteredSentence } from '@/components/filters/filter-words';
import { Code } from '@/components/ui/code-block';
import { Time } from '@/components/ui/time';
import type { EventDetail, OutcomeView, WithoutData } from '@/lib/history';
import { DeliverySentence } from '../../_parts/delivery-sentence';
import { HeldSentence } from '../../_parts/turn';

export interface OutcomeProps {
  event: WithoutData<EventDetail>;
  view: OutcomeView;
  planNames: Record<string, string>;
}

/** What became of an event at one endpoint, by the facts of that moment. */
export function OutcomeSentence({ event, view, planNames }: OutcomeProps): ReactNode {
  const t = useTranslations('outcomes.sentence');
  const { outcome, endpoint, delivery, plan, cap } = view;
  const since = view.since ?? event.receivedAt;
  const time = (): ReactNode => <Time value={since} format="minute" />;

  if (outcome === 'withdrawn') {
    const by = event.withdrawn?.by ?? null;
    return by === null ? t.rich('withdrawn', { time }) : t.rich('withdrawnBy', { time, by });
  }
  if (delivery !== null && outcome !== 'summarized') {
    return (
      <DeliverySentence delivery={delivery} attempts={event.attempts[delivery.id] ?? []} ofEvent />
    );
  }
  switch (outcome) {
    case 'summarized':
      if (delivery === null) return t.rich('summaryOpen', { time });
      return t.rich('summarized', {
        time,
        end: () => <Time value={delivery.windowTo ?? since} format="time" />,
        status: delivery.status,
      });
    case 'waiting':
      if (view.waitsFor !== null) return <HeldSentence waitsFor={view.waitsFor} />;
      return t(endpoint.status === 'failing' ? 'waitingForRecovery' : 'waiting');
    case 'not_subscribed':
      return t.rich('notSubscribed', { type: () => <Code>{event.type}</Code> });
    case 'filtered':
      return <FilteredSentence reason={view.filterReason} channels={event.channels} />;
    case 'other_environment':
      return t('otherEnvironment', { environment: event.environment });
    case 'over_quota':
      return t.rich('overQuota', {
        plan: planNames[plan ?? ''] ?? plan ?? '',
        cap: cap ?? 0,
        time: () => <Time value={since} format="time" />,
      });
    case 'backlog_full':
      return t.rich('backlogFull', { cap: cap ?? 0, time });
    case 'paused':
      return t.rich('paused', { time });
    default:
      // The other outcomes come with a delivery, so this event was cancelled while it waited.
      return t.rich('cancelled', { time });
  }
}
