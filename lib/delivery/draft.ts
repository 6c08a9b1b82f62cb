// From a message to a delivery that can be stored, and from a stored delivery back to its bytes.
import type { Product } from '@/lib/catalog';
import type { Context } from '@/lib/context';
import { bodyType, destinationOf, type EventRecord, type Message } from '@/lib/destinations';
import type { RawSql } from '@/lib/platform/database/database';
import { newUuid } from '@/lib/values/ids';
import { deliveryPath } from '@/lib/values/paths';
import type { DeliveryKind, EndpointFormat } from '@/lib/values/vocabulary';
import { ERASED_DATA } from './store/withdrawals';

/** The endpoint that a delivery is drafted for. */
export interface Recipient {
  id: string;
  organizationId: number;
  format: EndpointFormat;
  ordered: boolean;
}

/** What a body says besides its events, and the names that it used, which a product may change. */
export interface DeliveryDetails {
  /** Set on an event that is sent without our envelope. Other events have no details. */
  body?: 'data';
  dropped?: number;
  typeField?: string | null;
  idField?: string | null;
  /** A summary's types and their counts. */
  counts?: [string, number][];
}

export interface DeliveryDraft {
  id: string;
  organizationId: number;
  endpointId: string;
  kind: DeliveryKind;
  format: EndpointFormat;
  type: string;
  eventId?: string;
  batchEventIds?: string[];
  windowFrom?: Date;
  windowTo?: Date;
  /** Left out where it can be rebuilt from the events, so that their data is stored once. */
  body?: string;
  details?: DeliveryDetails;
  /** About how large the body is. */
  bytes: number;
  /** Its events have arrived before, so its failure would lose nothing. */
  isRepeat?: boolean;
  /** Those of its events that it only replays, and whose outcomes stay where they are. */
  besideEventIds?: string[];
}

export interface StoredContents {
  id: string;
  kind: DeliveryKind;
  format: EndpointFormat;
  type: string;
  eventId: string | null;
  batchEventIds: string[] | null;
  body: string | null;
  details: DeliveryDetails | null;
}

function eventsOf(message: Message): readonly EventRecord[] {
  if (message.kind === 'event') return [message.event];
  return message.kind === 'batch' ? message.events : [];
}

export function writeBody(
  ctx: Context,
  product: Product,
  format: EndpointFormat,
  message: Message,
  deliveryId: string,
): string {
  const link = ctx.config.publicUrl + deliveryPath(deliveryId);
  return destinationOf(format).writeBody(product, message, link);
}

export function draftDelivery(
  ctx: Context,
  product: Product,
  endpoint: Recipient,
  message: Message,
  now: Date,
): DeliveryDraft {
  const draft: DeliveryDraft = {
    id: message.kind === 'event' ? newUuid(now) : message.id,
    organizationId: endpoint.organizationId,
    endpointId: endpoint.id,
    kind: message.kind,
    format: endpoint.format,
    type: bodyType(product, message),
    bytes: 0,
  };

  if (message.kind === 'event') {
    draft.eventId = message.event.id;
    if (product.body === 'data') draft.details = { body: 'data' };
  }
  if (message.kind === 'batch') {
    const { batchTypeField: typeField, batchIdField: idField } = product;
    draft.batchEventIds = message.events.map((event) => event.id);
    draft.details = { dropped: message.dropped, typeField, idField };
  }
  if (message.kind === 'summary') {
    draft.windowFrom = message.from;
    draft.windowTo = message.to;
    draft.details = { counts: [...message.counts] };
  }

  const events = eventsOf(message);
  if (events.length > 0 && destinationOf(endpoint.format).isRebuilt) {
    for (const { data } of events) draft.bytes += Buffer.byteLength(data);
  } else {
    draft.body = writeBody(ctx, product, endpoint.format, message, draft.id);
    draft.bytes = Buffer.byteLength(draft.body);
  }
  return draft;
}

/** A batch's events in its order, or the single event. None for summaries and tests. */
export function eventIdsOf(
  delivery: Pick<StoredContents, 'kind' | 'eventId' | 'batchEventIds'>,
): string[] {
  const { kind, eventId, batchEventIds } = delivery;
  return kind === 'event' && eventId !== null ? [eventId] : (batchEventIds ?? []);
}

/** By id. Those that have been pruned or erased are missing. */
export async function readEventRecords(
  db: RawSql,
  ids: readonly string[],
): Promise<Map<string, EventRecord>> {
  if (ids.length === 0) return new Map();
  const events = await db.$queryRaw<EventRecord[]>`
    SELECT id, type, at, data FROM events WHERE id = ANY(${ids}::text[]) AND data <> ${ERASED_DATA}`;
  return new Map(events.map((event) => [event.id, event]));
}

/** The bytes of every attempt. Null once an event that they are rebuilt from is pruned or erased. */
export function bodyOf(
  product: Product,
  livemode: boolean,
  delivery: StoredContents,
  findEvent: (id: string) => EventRecord | undefined,
): string | null {
  if (delivery.body !== null) return delivery.body;
  const destination = destinationOf(delivery.format);
  const events = eventIdsOf(delivery).map(findEvent);
  if (!events.every((event) => event !== undefined) || events[0] === undefined) return null;
  if (delivery.kind === 'event') {
    const body = delivery.details?.body ?? 'event';
    const asItWas: Product = body === product.body ? product : { ...product, body };
    return destination.writeBody(asItWas, { kind: 'event', event: events[0], livemode }, '');
  }

  const { dropped = 0, typeField = null, idField = null } = delivery.details ?? {};
  const asItWas: Product = {
    ...product,
    noun: { ...product.noun, plural: delivery.type },
    batchTypeField: typeField,
    batchIdField: idField,
  };
  return destination.writeBody(asItWas, { kind: 'batch', id: delivery.id, events, dropped }, '');
}
