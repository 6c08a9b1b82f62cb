// The one rule for whether an endpoint wants an event, whenever and however it would be sent.
import { takesType } from '@/lib/values/type-choice';
import { compileFilter } from './compile-filter';
import { EventFields } from './event-fields';

/** What an endpoint has asked for. An empty list, like no filter, lets everything through. */
export interface Subscription {
  eventTypes: readonly string[];
  channels: readonly string[];
  filter: string | null;
}

export interface JudgedEvent {
  type: string;
  channels: readonly string[];
  /** As it is stored, and so with only the fields that may leave. */
  data: string;
}

export type Mismatch =
  | { decision: 'not_subscribed' }
  /** The place in the filter of the first condition that failed. Without it, the channels did. */
  | { decision: 'filtered'; unmetCondition?: number };

/** An event is held against all endpoints in a row. Keeping more would burden the garbage collector. */
let fields = new EventFields('{}');

/** The place of the first condition that fails, or -1. */
function findUnmet(filter: string, { data }: Pick<JudgedEvent, 'data'>): number {
  if (fields.data !== data) fields = new EventFields(data);
  return compileFilter(filter).findIndex((test) => !test(fields));
}

export function passesFilter(filter: string, event: Pick<JudgedEvent, 'data'>): boolean {
  return findUnmet(filter, event) === -1;
}

/** Why the endpoint does not take the event, or null. */
export function findMismatch(subscription: Subscription, event: JudgedEvent): Mismatch | null {
  const { eventTypes, channels, filter } = subscription;
  if (!takesType(eventTypes, event.type)) return { decision: 'not_subscribed' };
  if (channels.length > 0 && !channels.some((channel) => event.channels.includes(channel))) {
    return { decision: 'filtered' };
  }
  const unmetCondition = filter === null ? -1 : findUnmet(filter, event);
  return unmetCondition === -1 ? null : { decision: 'filtered', unmetCondition };
}

export function takesEvent(subscription: Subscription, event: JudgedEvent): boolean {
  return findMismatch(subscription, event) === null;
}
