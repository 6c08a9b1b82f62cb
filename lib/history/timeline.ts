import type { AttemptView, DeliveryView, EndpointLabel, EventView, ReplayView } from './history';
import type { Decision } from '@/lib/delivery';

export type TimelineStep = { at: Date } & (
  | { kind: 'happened' | 'accepted'; endpoint?: undefined }
  | { kind: 'replayed'; endpoint: EndpointLabel }
  | {
      kind: 'queued' | 'cancelled' | 'expired' | 'next';
      endpoint: EndpointLabel;
      delivery: DeliveryView;
    }
  | { kind: 'withdrawn' | 'erased'; endpoint?: undefined; by: string | null }
  | { kind: 'redrafted'; endpoint: EndpointLabel; earlierId: string }
  | { kind: 'missed' | 'beforeReplay'; endpoint: EndpointLabel; reason: Decision }
  | { kind: 'attempt'; endpoint: EndpointLabel; attempt: AttemptView }
);

function stepsOfDelivery(delivery: DeliveryView, attempts: readonly AttemptView[]): TimelineStep[] {
  const { endpoint, status, createdAt, endedAt, nextAttemptAt } = delivery;
  const steps: TimelineStep[] = [
    delivery.replaces === null
      ? { kind: 'queued', at: createdAt, endpoint, delivery }
      : { kind: 'redrafted', at: createdAt, endpoint, earlierId: delivery.replaces },
  ];
  for (const attempt of attempts) {
    const at = attempt.startedAt;
    if (attempt.cause === 'expired') steps.push({ kind: 'expired', at, endpoint, delivery });
    else steps.push({ kind: 'attempt', at, endpoint, attempt });
  }
  if (status === 'cancelled' && delivery.cancelReason !== 'withdrawn' && endedAt !== null) {
    steps.push({ kind: 'cancelled', at: endedAt, endpoint, delivery });
  }
  if (nextAttemptAt !== null) steps.push({ kind: 'next', at: nextAttemptAt, endpoint, delivery });
  return steps;
}

/** All that happened to an event at all its endpoints, oldest first, and what is scheduled. */
export function timelineOf(
  event: Pick<EventView, 'at' | 'receivedAt' | 'outcomes' | 'withdrawn' | 'erased'> & {
    replays: ReplayView[];
  },
  attempts: Readonly<Record<string, AttemptView[]>>,
): TimelineStep[] {
  const steps: TimelineStep[] = [];
  if (event.at < event.receivedAt) steps.push({ kind: 'happened', at: event.at });
  steps.push({ kind: 'accepted', at: event.receivedAt });
  for (const { endpoint, recoveredFrom: reason } of event.outcomes) {
    const isReplayed = event.replays.some((replay) => replay.endpoint.id === endpoint.id);
    const kind = isReplayed ? 'beforeReplay' : 'missed';
    if (reason !== null) steps.push({ kind, at: event.receivedAt, endpoint, reason });
  }

  // A replay's delivery may be the event's outcome too, and is told of once.
  const told = new Set<string>();
  function tell(delivery: DeliveryView | null): void {
    if (delivery === null || told.has(delivery.id)) return;
    told.add(delivery.id);
    steps.push(...stepsOfDelivery(delivery, attempts[delivery.id] ?? []));
  }
  const replayed = new Set(event.replays.map(({ delivery }) => delivery?.id));
  for (const { delivery } of event.outcomes) if (!replayed.has(delivery?.id)) tell(delivery);
  for (const { at, endpoint, earlier, delivery } of event.replays) {
    tell(earlier);
    steps.push({ kind: 'replayed', at, endpoint });
    tell(delivery);
  }

  const { withdrawn, erased } = event;
  if (withdrawn !== null) steps.push({ kind: 'withdrawn', ...withdrawn });
  if (erased !== null) steps.push({ kind: 'erased', ...erased });
  return steps.sort((a, b) => a.at.getTime() - b.at.getTime());
}
