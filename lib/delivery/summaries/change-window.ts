// For a change to an endpoint, under its organization's lock.
import { eventIdFloor } from '@/lib/values/ids';
import { closeEarly, firstWindow, openWindowOf, type Window } from './summary-window';
import { addMs, MAX_AHEAD_MS } from '@/lib/values/time';
import type { Queryable } from '@/lib/platform/database/database';
import type { EndpointWithOrganization } from '@/lib/access';
import type { Context } from '@/lib/context';
import { writeSummaries } from './write-summaries';
import { moveToLastWindow } from '../store/queue';

/**
 * An event's `at` may be minutes ahead, in a window that will now never come. Such events count in
 * the last one instead. They were all received lately, which keeps the search for them short.
 */
async function moveLaterEventsInto(
  tx: Queryable,
  endpoint: EndpointWithOrganization,
  last: Window,
  now: Date,
): Promise<void> {
  const moved = await tx.$executeRaw`
    WITH later AS (
      DELETE FROM summary_counts WHERE endpoint_id = ${endpoint.id}::uuid AND window_from >= ${last.to}
      RETURNING *
    )
    INSERT INTO summary_counts AS old (endpoint_id, window_from, type, count)
    SELECT endpoint_id, ${last.from}::timestamptz, type, sum(count) FROM later GROUP BY endpoint_id, type
    ON CONFLICT (endpoint_id, window_from, type) DO UPDATE SET count = old.count + excluded.count`;
  if (moved === 0) return;

  await moveToLastWindow(tx, endpoint, last, eventIdFloor(addMs(now, -2 * MAX_AHEAD_MS)));
}

/** Makes the summaries of all that has been counted, and leaves no window open. */
export async function closeWindowEarly(
  ctx: Context,
  tx: Queryable,
  endpoint: EndpointWithOrganization,
  now: Date,
): Promise<void> {
  const open = openWindowOf(endpoint);
  if (open === null) return;

  const closing = closeEarly(open, now);
  await moveLaterEventsInto(tx, endpoint, closing.closed.at(-1) ?? open, now);
  await writeSummaries(ctx, tx, [{ endpoint, ...closing }], now);
  await tx.endpoint.update({ where: { id: endpoint.id }, data: { windowTo: null } });
}

/** Opens a window if the endpoint, as it now is, should have one and has none. */
export async function openWindow(tx: Queryable, endpointId: string, now: Date): Promise<void> {
  const endpoint = await tx.endpoint.findUniqueOrThrow({ where: { id: endpointId } });
  const { summaryMinutes, pausedAt, windowFrom, windowTo } = endpoint;
  if (summaryMinutes === null || pausedAt !== null || windowTo !== null) return;

  const { from, to } = firstWindow(now, summaryMinutes, windowFrom);
  await tx.endpoint.update({ where: { id: endpointId }, data: { windowFrom: from, windowTo: to } });
}
