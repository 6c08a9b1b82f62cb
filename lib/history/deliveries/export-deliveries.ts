import type { Readable } from 'node:stream';
import { authorizeKey, type Actor } from '@/lib/access';
import type { DeliveryView } from '../history';
import { parseInput } from '@/lib/values/parse-input';
import type { Context } from '@/lib/context';
import { CSV_PAGE, streamCsv, type CsvColumns } from '../stream-csv';
import { listDeliveriesQuery, readDeliveryPage } from './list-deliveries';

const columns: CsvColumns<DeliveryView> = {
  id: (delivery) => delivery.id,
  created_at: (delivery) => delivery.createdAt,
  product: ({ organization }) => organization.productId,
  organization: ({ organization }) => organization.externalId,
  organization_name: ({ organization }) => organization.name,
  endpoint_id: ({ endpoint }) => endpoint.id,
  endpoint_origin: ({ endpoint }) => endpoint.origin,
  environment: ({ endpoint }) => endpoint.environment,
  kind: (delivery) => delivery.kind,
  type: (delivery) => delivery.type,
  event_id: (delivery) => delivery.eventId,
  batch_size: (delivery) => delivery.batchSize,
  status: (delivery) => delivery.status,
  attempts: (delivery) => delivery.attemptCount,
  last_attempt_at: ({ lastAttempt }) => lastAttempt?.startedAt,
  last_http_status: ({ lastAttempt }) => lastAttempt?.status,
  last_duration_ms: ({ lastAttempt }) => lastAttempt?.durationMs,
  last_error: ({ lastAttempt }) => lastAttempt?.error,
  next_attempt_at: (delivery) => delivery.nextAttemptAt,
};

/** Every delivery that the filters match, newest first. */
export function exportDeliveries(ctx: Context, actor: Actor, query: unknown): Readable {
  authorizeKey(actor, 'read');
  const filter = parseInput(listDeliveriesQuery, query);
  return streamCsv(columns, (cursor) =>
    readDeliveryPage(ctx, actor, { ...filter, cursor, limit: CSV_PAGE }),
  );
}
