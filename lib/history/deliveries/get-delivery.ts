import { authorizeKey, can, endpointScopeById, type Actor } from '@/lib/access';
import type { AttemptView, DeliveryView } from '../history';
import { isUuid } from '@/lib/values/ids';
import { productById } from '@/lib/catalog';
import { bodyOf, eventIdsOf, readEventRecords, type DeliveryDetails } from '@/lib/delivery';
import { notFound } from '@/lib/values/refusal';
import type { Queryable, Row } from '@/lib/platform/database/database';
import type { Context } from '@/lib/context';
import { readAttempts, readDeliveries } from './read-deliveries';

export interface DeliveryDetail extends DeliveryView {
  /** The bytes that every attempt sends. Null once an event that it is made from was pruned. */
  body: string | null;
  attempts: AttemptView[];
  /** A batch's events in its order, or the single event. Empty for summaries and tests. */
  eventIds: string[];
  /** Whether the actor's role allows Resend and Retry now. */
  mayResend: boolean;
  mayManage: boolean;
}

async function readBody(
  ctx: Context,
  row: Row.Delivery,
  view: DeliveryView,
): Promise<string | null> {
  const contents = { ...row, details: row.details as DeliveryDetails | null };
  const events = await readEventRecords(ctx.db, row.body === null ? eventIdsOf(row) : []);
  const product = productById(ctx.products, view.organization.productId);
  return bodyOf(product, view.endpoint.environment === 'live', contents, (id) => events.get(id));
}

/** Null for what does not exist, and for what lies outside the actor's scope. */
export async function findDeliveryRow(
  db: Queryable,
  actor: Actor,
  id: string,
): Promise<Row.Delivery | null> {
  const delivery = isUuid(id) ? await db.delivery.findUnique({ where: { id } }) : null;
  if (delivery === null) return null;
  const where = { id: delivery.endpointId, ...endpointScopeById(actor) };
  return (await db.endpoint.count({ where })) === 0 ? null : delivery;
}

export async function getDelivery(ctx: Context, actor: Actor, id: string): Promise<DeliveryDetail> {
  authorizeKey(actor, 'read');
  const row = await findDeliveryRow(ctx.db, actor, id);
  if (row === null) throw notFound('delivery');

  const [delivery] = await readDeliveries(ctx.db, [row.id]);
  if (delivery === undefined) throw notFound('delivery');
  return {
    ...delivery,
    body: await readBody(ctx, row, delivery),
    attempts: await readAttempts(ctx.db, row.id),
    eventIds: eventIdsOf(row),
    mayResend: can(actor, 'resend', row.organizationId),
    mayManage: can(actor, 'manage_endpoints', row.organizationId),
  };
}
