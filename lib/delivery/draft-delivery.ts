import { destinationOf } from '@/lib/destinations/destination';
import { newUuid } from '@/lib/values/ids';
import { bodyType } from '@/lib/destinations/json-body';
import type { Message } from '@/lib/destinations/message';
import { deliveryPath } from '@/lib/values/paths';
import type { Product } from '@/lib/catalog/product';
import type { DeliveryKind, EndpointFormat } from '@/lib/values/vocabulary';
import { Prisma } from '@/lib/platform/database/database';
import { jsonRows } from '@/lib/platform/database/json-rows';
import type { Context } from '@/lib/context';

export interface Destination {
  id: string;
  organizationId: number;
  format: EndpointFormat;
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
  body?: string;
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
  endpoint: Destination,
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
  };

  if (message.kind === 'event') draft.eventId = message.event.id;
  if (message.kind === 'batch') draft.batchEventIds = message.events.map((event) => event.id);
  if (message.kind === 'summary') {
    draft.windowFrom = message.from;
    draft.windowTo = message.to;
  }
  if (message.kind !== 'event' || !destinationOf(endpoint.format).isRebuilt) {
    draft.body = writeBody(ctx, product, endpoint.format, message, draft.id);
  }
  return draft;
}

/** The statement that stores drafts as deliveries that are due at once. */
export function queueDeliveriesSql(
  drafts: readonly DeliveryDraft[],
  now: Date,
  { background = false } = {},
): Prisma.Sql {
  const rows = jsonRows(drafts, {
    id: 'uuid',
    organizationId: 'int',
    endpointId: 'uuid',
    kind: 'delivery_kind',
    format: 'endpoint_format',
    type: 'text',
    eventId: 'text',
    batchEventIds: 'text[]',
    windowFrom: 'timestamptz',
    windowTo: 'timestamptz',
    body: 'text',
  });
  return Prisma.sql`
    INSERT INTO deliveries (id, organization_id, endpoint_id, kind, format, type, event_id, batch_event_ids,
                            window_from, window_to, body, background, due_at, created_at)
    SELECT id, "organizationId", "endpointId", kind, format, type, "eventId", coalesce("batchEventIds", '{}'),
           "windowFrom", "windowTo", body, ${background}::boolean, ${now}::timestamptz, ${now}::timestamptz
    FROM ${rows} draft`;
}
