// Raising an alert: it becomes an event with a delivery for each alert endpoint that wants it, in
// the transaction that causes it.
//
// That transaction holds a customer's locks, and takes none of the alert endpoints'. So customers
// in trouble never wait for each other. A delivery that slips past the pause or deletion of an
// alert endpoint is cancelled by the worker that reads it.
import { productById } from '@/lib/catalog';
import type { Context } from '@/lib/context';
import { isTimeForNotice } from '@/lib/notifications';
import type { RawSql, Row } from '@/lib/platform/database/database';
import { jsonRows } from '@/lib/platform/database/json-rows';
import { ALERT_PRODUCT_ID, ALL_PRODUCTS, type AlertType } from '@/lib/values/alerts';
import { groupBy } from '@/lib/values/group-by';
import { newEventId } from '@/lib/values/ids';
import { HOUR } from '@/lib/values/time';
import { takesType } from '@/lib/values/type-choice';
import type { Environment, OrganizationRef } from '@/lib/values/vocabulary';
import { draftDelivery, type Recipient } from '../draft';
import { acceptSql } from '../store/queue';

/** Whom an alert is about. */
export interface Subject extends OrganizationRef {
  organizationId: number;
  environment: Environment;
  /** Both null for an alert about the whole organization. */
  endpointId: string | null;
  origin: string | null;
}

/** `error` is in our own words, and never in the receiver's, which may echo the URL. */
export type Cause = {
  cause: string | null;
  error: string | null;
  status: number | null;
};

export interface Alert {
  type: AlertType;
  subject: Subject;
  facts: Cause & Record<string, string | number | null>;
  /** The alerts that this one ends. */
  ends?: readonly string[];
}

export interface Listener extends Recipient, Pick<Row.Endpoint, 'environment' | 'eventTypes'> {
  watches: string;
}

const hourlyTypes: AlertType[] = ['delivery.failed', 'quota.exceeded'];
const troubleTypes: AlertType[] = ['endpoint.failing', 'endpoint.paused'];

export function readListeners(db: RawSql): Promise<Listener[]> {
  return db.$queryRaw<Listener[]>`
    SELECT endpoint.id, organization_id AS "organizationId", organizations.external_id AS watches,
      format::text, ordered, environment::text, event_types AS "eventTypes"
    FROM organizations JOIN endpoints endpoint ON organization_id = organizations.id
    WHERE product_id = ${ALERT_PRODUCT_ID} AND deleted_at IS NULL AND paused_at IS NULL`;
}

/** Nobody watches the alert endpoints themselves, so an alert never raises another. */
export function isWatching({ watches, environment }: Listener, subject: Subject): boolean {
  if (subject.productId === ALERT_PRODUCT_ID || environment !== subject.environment) return false;
  return watches === ALL_PRODUCTS || watches === subject.productId;
}

function wants(listener: Listener, { type, subject, ends }: Alert): boolean {
  const takes = (name: string): boolean => takesType(listener.eventTypes, name);
  if (!isWatching(listener, subject) || !takes(type)) return false;
  // One that chose only some kinds of trouble does not hear of the end of the others.
  return ends === undefined || ends.some(takes) || !troubleTypes.some(takes);
}

function dataOf({ subject, facts }: Alert): string {
  return JSON.stringify({
    product: subject.productId,
    organization: subject.externalId,
    endpoint_id: subject.endpointId,
    origin: subject.origin,
    ...facts,
  });
}

async function isDue(tx: RawSql, { type, subject }: Alert, now: Date): Promise<boolean> {
  if (!hourlyTypes.includes(type)) return true;
  const kind = subject.endpointId === null ? type : `${type} ${subject.endpointId}`;
  return isTimeForNotice(tx, subject.organizationId, { kind, everyMs: HOUR }, now);
}

/** An alert that comes at most once an hour needs the lock of its subject's organization. */
export async function raiseAlerts(
  ctx: Context,
  tx: RawSql,
  listeners: readonly Listener[],
  alerts: readonly Alert[],
): Promise<void> {
  const now = ctx.clock.now();
  const events = [];
  const deliveries = [];
  for (const alert of alerts) {
    const recipients = listeners.filter((listener) => wants(listener, alert));
    if (recipients.length === 0 || !(await isDue(tx, alert, now))) continue;

    const product = productById(ctx.products, ALERT_PRODUCT_ID);
    const { environment } = alert.subject;
    for (const [organizationId, endpoints] of groupBy(recipients, (one) => one.organizationId)) {
      const event = { id: newEventId(now), type: alert.type, at: now, data: dataOf(alert) };
      const message = { kind: 'event', event, livemode: environment === 'live' } as const;
      events.push({ ...event, organizationId, environment });
      deliveries.push(...endpoints.map((one) => draftDelivery(ctx, product, one, message, now)));
    }
  }
  if (events.length === 0) return;

  const rows = jsonRows(events, {
    id: 'text',
    organizationId: 'int',
    environment: 'environment',
    type: 'text',
    at: 'timestamptz',
    data: 'text',
  });
  await tx.$executeRaw`
    WITH new_events AS (
      INSERT INTO events (id, organization_id, environment, type, at, received_at, data, refs)
      SELECT id, "organizationId", environment, type, at, at, data, '{}' FROM ${rows} event
    ),
    ${acceptSql(ctx, [], deliveries, now, { isOrdered: false })}`;
}
