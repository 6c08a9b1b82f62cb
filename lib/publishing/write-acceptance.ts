import type { Verdict } from './admission';
import type { EventRecord } from '@/lib/destinations';
import { floorTo, HOUR } from '@/lib/values/time';
import type { RawSql } from '@/lib/platform/database/database';
import { jsonRows } from '@/lib/platform/database/json-rows';
import type { PreparedTransaction } from '@/lib/platform/database/prepared-database';
import { notifyOwnersOnceADay } from '@/lib/notifications';
import {
  acceptSql,
  countInSummaries,
  raiseAlerts,
  readListeners,
  type Alert,
  type DeliveryDraft,
  type OutcomeDraft,
} from '@/lib/delivery';
import type { Keyed } from './idempotency';
import { saveQuotasSql } from '@/lib/plans';
import type { Intake } from './read-intakes';
import type { Context } from '@/lib/context';

export type EventDraft = EventRecord &
  Keyed & {
    traceParent?: string;
    refs: string[];
    orderingKey: string | null;
    channels: string[];
    externalId?: string | null;
  };

/** What one transaction has decided, to be written in as few statements as can be. */
export interface Acceptance {
  now: Date;
  intakes: Intake[];
  events: EventDraft[];
  outcomes: (OutcomeDraft & { type: string })[];
  deliveries: DeliveryDraft[];
}

export function isDrop({ decision }: Verdict): boolean {
  return decision === 'over_quota' || decision === 'backlog_full';
}

type Share = Pick<Acceptance, 'outcomes' | 'deliveries'>;

/** What goes to ordered endpoints needs the events' numbers, and so a statement of its own. */
function splitByOrder(acceptance: Acceptance): { usual: Share; ordered: Share | null } {
  const routes = acceptance.intakes.flatMap((intake) => intake.routes);
  const orderedIds = new Set(routes.filter((route) => route.ordered).map(({ id }) => id));
  if (orderedIds.size === 0) return { usual: acceptance, ordered: null };

  const shareOf = (ordered: boolean): Share => ({
    outcomes: acceptance.outcomes.filter(
      ({ endpointId }) => orderedIds.has(endpointId) === ordered,
    ),
    deliveries: acceptance.deliveries.filter(
      ({ endpointId }) => orderedIds.has(endpointId) === ordered,
    ),
  });
  return { usual: shareOf(false), ordered: shareOf(true) };
}

async function insertAndCommit(
  ctx: Context,
  tx: PreparedTransaction,
  acceptance: Acceptance,
): Promise<void> {
  const { now } = acceptance;
  const events = jsonRows(acceptance.events, {
    id: 'text',
    organizationId: 'int',
    environment: 'environment',
    type: 'text',
    at: 'timestamptz',
    data: 'text',
    refs: 'text[]',
    channels: 'text[]',
    idempotencyKey: 'text',
    externalId: 'text',
    orderingKey: 'text',
    traceParent: 'text',
  });
  const quotas = acceptance.intakes
    .map((intake) => intake.quota)
    .filter((quota) => quota.used + quota.dropped > 0);

  const { usual, ordered } = splitByOrder(acceptance);

  const inserting = tx.$executeRaw`
    WITH new_events AS (
      INSERT INTO events (id, organization_id, environment, type, at, data, refs, channels, idempotency_key, external_id, ordering_key, trace_parent, received_at)
      SELECT id, "organizationId", environment, type, at, data, refs, channels, "idempotencyKey", "externalId", "orderingKey", "traceParent", ${now}::timestamptz
      FROM ${events} event
    ),
    saved_quotas AS (${saveQuotasSql(quotas, now)}),
    ${acceptSql(ctx, usual.outcomes, usual.deliveries, now, { isOrdered: false })}`;
  const holding =
    ordered &&
    tx.$executeRaw`
    WITH ${acceptSql(ctx, ordered.outcomes, ordered.deliveries, now, { isOrdered: true })}`;
  await Promise.all([inserting, holding, tx.$commit()]);
}

async function saveBacklogs(tx: RawSql, { intakes }: Acceptance): Promise<void> {
  const backlogs = intakes
    .flatMap((intake) => intake.routes)
    .flatMap(({ id, backlog }) => (backlog === null ? [] : [{ id, ...backlog }]));
  if (backlogs.length === 0) return;

  await tx.$executeRaw`
    UPDATE backlogs SET held = counted.held, held_since = counted.since
    FROM ${jsonRows(backlogs, { id: 'uuid', held: 'int', since: 'timestamptz' })} counted
    WHERE endpoint_id = counted.id`;
}

async function countDrops(tx: RawSql, { outcomes, now }: Acceptance): Promise<void> {
  const drops = outcomes.filter(isDrop);
  if (drops.length === 0) return;

  await tx.$executeRaw`
    WITH drops AS (
      SELECT "endpointId" AS id,
             count(*) FILTER (WHERE decision = 'over_quota') AS over_quota,
             count(*) FILTER (WHERE decision = 'backlog_full') AS backlog_full
      FROM ${jsonRows(drops, { endpointId: 'uuid', decision: 'text' })} outcome
      GROUP BY 1
    ),
    to_report AS (
      UPDATE backlogs SET dropped = dropped + over_quota + backlog_full
      FROM drops JOIN endpoints USING (id)
      WHERE endpoint_id = drops.id AND mode = 'batch'
    )
    INSERT INTO drop_stats AS old (endpoint_id, hour, over_quota, backlog_full)
    SELECT id, ${floorTo(now, HOUR)}::timestamptz, over_quota, backlog_full FROM drops
    ON CONFLICT (endpoint_id, hour) DO UPDATE
    SET over_quota = old.over_quota + excluded.over_quota,
        backlog_full = old.backlog_full + excluded.backlog_full`;
}

async function tellOfQuotaDrops(ctx: Context, tx: RawSql, acceptance: Acceptance): Promise<void> {
  const overQuota = acceptance.outcomes.filter((outcome) => outcome.decision === 'over_quota');
  const endpointIds = new Set(overQuota.map((outcome) => outcome.endpointId));

  const alerts: Alert[] = [];
  for (const { organizationId, externalId, product, quota, routes } of acceptance.intakes) {
    const { plan, limit, exhaustedAt } = quota;
    if (limit === null || exhaustedAt === null) continue;
    if (!routes.some((route) => endpointIds.has(route.id))) continue;

    const mail = { kind: 'quota_exceeded', plan, limit, at: exhaustedAt.toISOString() } as const;
    await notifyOwnersOnceADay(tx, organizationId, mail, acceptance.now);

    const organization = { organizationId, productId: product.id, externalId };
    const error = `The plan's ${limit} events an hour are used up, so events are being dropped.`;
    alerts.push({
      type: 'quota.exceeded',
      subject: { ...organization, environment: 'live', endpointId: null, origin: null },
      facts: { cause: 'over_quota', error, status: null, plan, limit },
    });
  }
  if (alerts.length > 0) await raiseAlerts(ctx, tx, await readListeners(tx), alerts);
}

/** Writes and commits, which for most events is one round trip. */
export async function commitAcceptance(
  ctx: Context,
  tx: PreparedTransaction,
  acceptance: Acceptance,
): Promise<void> {
  if (acceptance.events.length === 0) return;

  const summarized = acceptance.outcomes.filter((outcome) => outcome.decision === 'summarized');
  await countInSummaries(tx, summarized);
  await saveBacklogs(tx, acceptance);
  await countDrops(tx, acceptance);
  await tellOfQuotaDrops(ctx, tx, acceptance);
  await insertAndCommit(ctx, tx, acceptance);
}
