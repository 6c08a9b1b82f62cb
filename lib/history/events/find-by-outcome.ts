// Finds events by what became of them, and where.
//
// An outcome is derived from several tables, so no one index holds it. A search takes candidates,
// newest first, and checks each. For an unusual outcome they come from small indexes, and nearly
// all match. For a usual one they are simply the newest events. A search that has checked many
// without filling its page stops, and says how far it came.
import {
  isWithdrawnSql,
  outcomeOf,
  withdrawnOutcomeOf,
  outcomes,
  type DeliveryState,
  type Outcome,
} from '@/lib/delivery';
import { enums, Prisma, type Queryable } from '@/lib/platform/database/database';
import { timeOfEventId } from '@/lib/values/ids';
import { toPage, type Page } from '@/lib/values/page';
import { deliveryStatuses } from '@/lib/values/vocabulary';
import { queryIds, type Selection } from '../newest-ids';
import { andIf } from '../visible-rows';
import { idsWhere } from './find-event-ids';

const { sql } = Prisma;

const CANDIDATES_PER_ROUND = 250;
const MAX_ROUNDS = 8;

/** Most events have these, so an index of them would slow all publishing and sending. */
const usualOutcomes: readonly Outcome[] = [
  'delivered',
  'summarized',
  'not_subscribed',
  'filtered',
  'other_environment',
];

export interface OutcomeFilter {
  outcome?: Outcome;
  endpoint?: string;
}

export interface SearchedPage<Item> extends Page<Item> {
  /** Set if the search was cut short: older events may match too, and the cursor leads on. */
  searchedBackTo?: Date;
}

/** Asks `outcomeOf` about every state, so that SQL needs no copy of its rules. */
function deliveryStatesOf(outcome: Outcome): DeliveryState[] {
  const states = deliveryStatuses.flatMap((status) => {
    const reasons = status === 'cancelled' ? Object.values(enums.CancelReason) : [];
    return [null, ...reasons].flatMap((cancelReason) =>
      [false, true].map((isRepeat) => ({ status, cancelReason, isRepeat })),
    );
  });
  return states.filter((state) => outcomeOf('queued', state) === outcome);
}

function isAmongSql(wanted: readonly Outcome[]): Prisma.Sql {
  const states = wanted
    .flatMap(deliveryStatesOf)
    .map(({ status, cancelReason, isRepeat }) => `${status}/${cancelReason ?? ''}/${isRepeat}`);
  return sql`
    CASE WHEN decision = 'queued' THEN (
      SELECT format('%s/%s/%s', status, cancel_reason, is_repeat::text) = ANY(${states}::text[])
      FROM deliveries WHERE id = outcomes.delivery_id LIMIT 1
    ) ELSE decision::text = ANY(${wanted}::text[]) END`;
}

/** A withdrawal counts from its mark on, whatever is still stored. */
function isOutcomeSql(outcome: Outcome): Prisma.Sql {
  const ifWithdrawn = outcomes.filter((stored) => withdrawnOutcomeOf(stored) === outcome);
  return sql`
    CASE WHEN ${isWithdrawnSql(sql`outcomes.event_id`)}
    THEN ${isAmongSql(ifWithdrawn)} ELSE ${isAmongSql([outcome])} END`;
}

/** Every event of an organization has an outcome at each of its endpoints, if only one of these. */
const isMeantSql = sql`decision NOT IN ('not_subscribed', 'filtered', 'other_environment')`;

/**
 * A condition on a row of `events`. With both filters, the outcome must be at that endpoint. An
 * endpoint alone takes the events that were meant for it.
 */
export function hasOutcomeSql({ outcome, endpoint }: OutcomeFilter): Prisma.Sql {
  return sql`(
    SELECT true FROM outcomes WHERE event_id = events.id
      ${andIf(endpoint, sql`endpoint_id = ${endpoint}::uuid`)}
      AND ${outcome === undefined ? isMeantSql : isOutcomeSql(outcome)}
    LIMIT 1
  ) IS TRUE`;
}

export function isUnusual(outcome: Outcome | undefined): outcome is Outcome {
  return outcome !== undefined && !usualOutcomes.includes(outcome);
}

/** The newest events that may have an unusual outcome at one of these endpoints. */
export function candidatesFor(
  db: Queryable,
  { floor, ceiling, count }: Selection,
  outcome: Outcome,
  endpointIds: readonly string[],
): Promise<string[]> {
  const decisions = Object.values(enums.Decision).filter((decision) => decision === outcome);
  const statuses = [...new Set(deliveryStatesOf(outcome).map(({ status }) => status))];
  const endpoints = sql`unnest(${endpointIds}::uuid[]) endpoint (id)`;
  const atEndpoints = sql`endpoint_id = ANY(${endpointIds}::uuid[])`;
  const inRange = sql`event_id >= ${floor} AND event_id < ${ceiling}`;
  const newest = sql`ORDER BY event_id DESC LIMIT ${count}`;
  const ended = sql`${endpoints}, unnest(${statuses}::text[]::delivery_status[]) wanted (status)`;
  const undelivered = sql`
    FROM ended_deliveries
    WHERE endpoint_id = endpoint.id AND status = wanted.status AND status <> 'delivered'`;

  const sources = [
    sql`
      SELECT event_id FROM ${endpoints}, unnest(${decisions}::text[]::decision[]) wanted (decision),
      LATERAL (
        SELECT event_id FROM stored_outcomes
        WHERE endpoint_id = endpoint.id AND decision = wanted.decision AND ${inRange}
          AND decision NOT IN ('queued', 'summarized', 'not_subscribed', 'other_environment')
        ${newest}
      ) stored`,
    sql`
      SELECT event_id FROM ${ended},
      LATERAL (SELECT event_id ${undelivered} AND ${inRange} ${newest}) own`,
    sql`
      SELECT event_id FROM ${ended},
      LATERAL (SELECT unnest(batch_event_ids) ${undelivered} AND event_id IS NULL) batch (event_id)`,
  ];
  if (outcome === 'withdrawn') {
    sources.push(sql`
      SELECT DISTINCT event_id FROM withdrawals
      WHERE organization_id IN (SELECT organization_id FROM endpoints WHERE id = ANY(${endpointIds}::uuid[]))
        AND ${inRange} ${newest}`);
  }
  if (outcome === 'waiting') {
    sources.push(sql`
      SELECT event_id FROM waiting_events WHERE ${atEndpoints} AND ${inRange} ${newest}`);
  }
  if (statuses.includes('pending')) {
    sources.push(
      sql`SELECT event_id FROM pending_deliveries WHERE ${atEndpoints} AND ${inRange} ${newest}`,
      sql`SELECT unnest(batch_event_ids) FROM pending_deliveries WHERE ${atEndpoints} AND kind = 'batch'`,
    );
  }
  return queryIds(
    db,
    sql`
      SELECT DISTINCT event_id AS id FROM (${Prisma.join(sources, ') UNION ALL (', '(', ')')}) found
      WHERE ${inRange} ${newest}`,
  );
}

/** `findCandidates` gives the newest of a selection, and fewer than its count only at the end. */
export async function searchByOutcome(
  db: Queryable,
  selection: Selection,
  filter: OutcomeFilter,
  findCandidates: (selection: Selection, round: number) => Promise<string[]>,
): Promise<SearchedPage<string>> {
  const found: string[] = [];
  let { ceiling } = selection;
  for (let round = 0; round < MAX_ROUNDS; round += 1) {
    // The first candidates often all match, so that round takes no more than the page needs.
    const count = round === 0 ? selection.count : CANDIDATES_PER_ROUND;
    const candidates = await findCandidates({ ...selection, ceiling, count }, round);
    const isMatch = sql`id = ANY(${candidates}::text[]) AND ${hasOutcomeSql(filter)}`;
    found.push(...(await idsWhere(db, selection, isMatch)));

    const last = candidates[count - 1];
    if (last === undefined || found.length >= selection.count) {
      return toPage(found, selection.count - 1, (id) => id);
    }
    ceiling = last;
  }
  return { items: found, nextCursor: ceiling, searchedBackTo: timeOfEventId(ceiling) };
}
