// The one answer to "what has this endpoint missed?", and the way to say that it does not matter.
import { z } from 'zod';
import { reachEndpoint, type Actor } from '@/lib/access';
import { recordEndpointChange } from '@/lib/audit';
import type { Context } from '@/lib/context';
import { lockEndpoint } from '@/lib/delivery';
import { stillPassesSql } from '@/lib/filters';
import { Prisma, type RawSql, type Row } from '@/lib/platform/database/database';
import { eventIdFloor, timeOfEventId } from '@/lib/values/ids';
import { parseInput, timeInput } from '@/lib/values/parse-input';
import { addMs } from '@/lib/values/time';
import {
  isTakenSql,
  lostWithDeliveriesSql,
  neverSentSql,
  selectMissed,
  type Selection,
} from './selection';

/** No more losses of each kind are looked at, so that a page which polls stays cheap. */
const LOSSES_LOOKED_AT = 10_000;

export interface Missed {
  /** Events and summaries that Recover would send, if the plan has room for them. */
  count: number;
  /** Counting stopped early, so there may be more. Only then can the count be 0. */
  isCapped: boolean;
  /** When the oldest of them was received, or its delivery made. */
  since: Date;
  /** When the last of them was lost. Dismissing up to this time hides nothing that came later. */
  until: Date;
}

interface Tally {
  isTaken: boolean;
  count: number;
  firstMadeAt: Date | null;
  lastLostAt: Date | null;
  /** Of the events that never had a delivery. */
  firstEventId: string | null;
  lastEventId: string | null;
}

/** In milliseconds, those of the two that there are. */
function timesOf(time: Date | null, eventId: string | null): number[] {
  const receivedAt = eventId === null ? null : timeOfEventId(eventId);
  return [time, receivedAt].flatMap((each) => each?.getTime() ?? []);
}

/** Null for nothing. Without a selection, it is all that was neither recovered nor dismissed. */
export async function readMissed(
  db: RawSql,
  endpoint: Row.Endpoint,
  now: Date,
  selection: Selection = selectMissed(endpoint, now),
): Promise<Missed | null> {
  const limit = LOSSES_LOOKED_AT + 1;
  const losses = Prisma.sql`
    (${lostWithDeliveriesSql(endpoint, [selection])} ORDER BY ended_at, delivery_id LIMIT ${limit})
    UNION ALL
    (${neverSentSql(endpoint, [selection])} ORDER BY event_id LIMIT ${limit})`;
  const passes = await stillPassesSql(db, endpoint, losses);
  const tallies = await db.$queryRaw<Tally[]>`
    SELECT (${passes} AND ${isTakenSql(endpoint)}) IS TRUE AS "isTaken", count(*)::int AS count,
      min(created_at) AS "firstMadeAt", max(coalesce(ended_at, since)) AS "lastLostAt",
      min(event_id) FILTER (WHERE delivery_id IS NULL) AS "firstEventId",
      max(event_id) FILTER (WHERE delivery_id IS NULL) AS "lastEventId"
    FROM (${losses}) loss
    GROUP BY 1`;

  const isCapped = tallies.reduce((sum, { count }) => sum + count, 0) > LOSSES_LOOKED_AT;
  const taken = tallies.find(({ isTaken }) => isTaken);
  const shown = taken ?? (isCapped ? tallies[0] : undefined);
  if (shown === undefined) return null;

  return {
    count: Math.min(taken?.count ?? 0, LOSSES_LOOKED_AT),
    isCapped,
    since: new Date(Math.min(...timesOf(shown.firstMadeAt, shown.firstEventId))),
    until: isCapped ? now : new Date(Math.max(...timesOf(shown.lastLostAt, shown.lastEventId))),
  };
}

export const dismissMissedInput = z.strictObject({
  until: timeInput
    .nullish()
    .describe('Only what had been lost by this time, such as `missed.until`. By default, now.'),
});

/**
 * No event before this one can still be lost from `lostFrom` on. Reading starts here, so that what
 * has been dismissed costs nothing.
 */
async function findFirstEventId(
  db: RawSql,
  endpoint: Row.Endpoint,
  lostFrom: Date,
  now: Date,
): Promise<string> {
  const lostLater = neverSentSql(endpoint, [{ ...selectMissed(endpoint, now), lostFrom }]);
  const [first] = await db.$queryRaw<[{ id: string }]>`
    SELECT least(
      ${eventIdFloor(lostFrom)}::text,
      (SELECT min(event_id) FROM waiting_events WHERE endpoint_id = ${endpoint.id}::uuid),
      (SELECT min(event_id) FROM (${lostLater}) loss)
    ) AS id`;
  return first.id;
}

/** What has been lost so far stops counting as missed. A Recover with a range still finds it. */
export async function dismissMissed(
  ctx: Context,
  actor: Actor,
  id: string,
  input: unknown = {},
): Promise<void> {
  const reached = await reachEndpoint(ctx, actor, id, 'manage_endpoints');
  const wanted = parseInput(dismissMissedInput, input);
  const now = ctx.clock.now();
  const until = wanted.until && wanted.until < now ? wanted.until : now;
  const missedFrom = addMs(until, 1);

  // Both reads can be slow, so they come before the lock that publishing needs.
  const missedFromEventId = await findFirstEventId(ctx.db, reached, missedFrom, now);
  const dismissed = await readMissed(ctx.db, reached, until);

  await ctx.db.$transaction(async (tx) => {
    const { endpoint } = await lockEndpoint(tx, reached);
    if (dismissed === null || (endpoint.missedFrom ?? until) >= missedFrom) return;

    await tx.endpoint.update({
      where: { id: endpoint.id },
      data: { missedFrom, missedFromEventId },
    });
    await recordEndpointChange(ctx, tx, actor, endpoint, 'missed_dismissed', {
      count: dismissed.isCapped ? `${dismissed.count}+` : dismissed.count,
      from: dismissed.since.toISOString(),
      to: until.toISOString(),
    });
  });
}
