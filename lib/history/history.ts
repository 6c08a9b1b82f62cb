// What the history tells of events and deliveries, to the API and to the dashboard alike.
import type { FailureCause } from '@/lib/destinations';
import type { Blocker, Decision, DeliveryState, Outcome } from '@/lib/delivery';
import type { FilterReason } from '@/lib/filters';
import type {
  DeliveryKind,
  EndpointFormat,
  EndpointMode,
  EndpointStatus,
  Environment,
  OrganizationRef,
} from '@/lib/values/vocabulary';

export interface OrganizationLabel extends OrganizationRef {
  name: string;
}

/** An endpoint as it is now. Of its URL, which may be a credential, only the origin. */
export interface EndpointLabel {
  id: string;
  externalId: string | null;
  description: string | null;
  origin: string;
  mode: EndpointMode;
  format: EndpointFormat;
  /** Empty for all types. */
  eventTypes: string[];
  environment: Environment;
  status: EndpointStatus | 'deleted';
  organization: OrganizationLabel;
}

export interface AttemptSummary {
  number: number;
  startedAt: Date;
  durationMs: number;
  /** Asked for with Retry now, outside the schedule. */
  extra: boolean;
  status: number | null;
  /** Null on success. */
  cause: FailureCause | null;
  error: string | null;
}

export interface AttemptView extends AttemptSummary {
  response: string | null;
}

export interface DeliveryView extends DeliveryState {
  id: string;
  organization: OrganizationLabel;
  endpointId: string;
  endpoint: EndpointLabel;
  kind: DeliveryKind;
  /** The endpoint's format when it was made. */
  format: EndpointFormat;
  type: string;
  /** Of a single event. A test's has no event behind it. */
  eventId: string | null;
  /** How many events a batch holds. */
  batchSize: number | null;
  windowFrom: Date | null;
  windowTo: Date | null;
  /** Its contents have been drafted anew, or counted in a summary, in which case it has no successor. */
  isReplaced: boolean;
  replacedBy: string | null;
  /** All of its events are withdrawn, so it is never sent again. */
  isWithdrawn: boolean;
  /** An earlier delivery whose contents it holds. */
  replaces: string | null;
  attemptCount: number;
  lastAttempt: AttemptSummary | null;
  nextAttemptAt: Date | null;
  /** It is pending at an ordered endpoint, and its turn has not come. */
  isHeld: boolean;
  waitsFor: Blocker | null;
  createdAt: Date;
  endedAt: Date | null;
}

export interface OutcomeView {
  endpointId: string;
  endpoint: EndpointLabel;
  outcome: Outcome;
  /** For `summarized` the summary, once its window has closed. */
  deliveryId: string | null;
  delivery: DeliveryView | null;
  /** When the summary's window, pause or failure began, the quota ran out, or the deletion or withdrawal came. */
  since: Date | null;
  /** The plan of that moment, for `over_quota`. */
  plan: string | null;
  /** The limit of that moment, for `over_quota` and `backlog_full`. */
  cap: number | null;
  /** Why it was not sent at first, if a recovery has taken it up since. */
  recoveredFrom: Decision | null;
  /** For `filtered`, by the endpoint's filter and channels of that moment. */
  filterReason: FilterReason | null;
  /** What it is held behind, at an ordered endpoint. */
  waitsFor: Blocker | null;
}

/** A journey that a replay gave to an event. */
export interface ReplayView {
  operationId: string;
  at: Date;
  endpoint: EndpointLabel;
  /** The delivery that carries it, or the summary that counts it once its window has closed. */
  delivery: DeliveryView | null;
  /** The start of that window. */
  since: Date | null;
  /** The failed or cancelled delivery whose place it took. */
  earlier: DeliveryView | null;
}

/** When an event was withdrawn or erased. */
export interface Mark {
  at: Date;
  /** An operator's address or a key's name. Null for a reader to whom those are not shown. */
  by: string | null;
}

export interface EventView {
  id: string;
  organization: OrganizationLabel;
  environment: Environment;
  type: string;
  at: Date;
  receivedAt: Date;
  /** JSON text, with its digits and order as published. `null` once it is erased. */
  data: string;
  references: string[];
  channels: string[];
  idempotencyKey: string | null;
  /** An erased event is also withdrawn. */
  withdrawn: Mark | null;
  erased: Mark | null;
  orderingKey: string | null;
  /** One for each endpoint that the organization had at the time. */
  outcomes: OutcomeView[];
}

// A payload is large and never changes, so the pages that keep asking for news leave it out.

export type WithoutData<Event> = Omit<Event, 'data'>;
export type WithoutBody<Delivery> = Omit<Delivery, 'body'>;

export function withoutData<Event extends { data: string }>(event: Event): WithoutData<Event> {
  return { ...event, data: undefined };
}

export function withoutBody<Delivery extends { body: string | null }>(
  delivery: Delivery,
): WithoutBody<Delivery> {
  return { ...delivery, body: undefined };
}
