import type { Context } from '@/lib/context';

/** Counting stops here, so that a page which polls stays cheap however deep the backlog is. */
export const COUNT_LIMIT = 10_000;

export interface EndpointQueue {
  /** Deliveries that have not ended. */
  pending: number;
  /** Events that are in no batch yet. */
  waiting: number;
  nextRetryAt: Date | null;
}

export const emptyQueue: EndpointQueue = { pending: 0, waiting: 0, nextRetryAt: null };

/** By endpoint id. */
export async function readQueues(
  ctx: Context,
  endpointIds: string[],
): Promise<Map<string, EndpointQueue>> {
  const rows = await ctx.db.$queryRaw<(EndpointQueue & { id: string })[]>`
    SELECT
      endpoint.id,
      (SELECT count(*)::int FROM (
         SELECT FROM pending_deliveries WHERE endpoint_id = endpoint.id LIMIT ${COUNT_LIMIT}
       ) counted) AS pending,
      (SELECT count(*)::int FROM (
         SELECT FROM waiting_events WHERE endpoint_id = endpoint.id LIMIT ${COUNT_LIMIT}
       ) counted) AS waiting,
      (SELECT min(due_at) FROM pending_deliveries
       WHERE endpoint_id = endpoint.id AND line = 'retry' AND due_at > ${ctx.clock.now()}) AS "nextRetryAt"
    FROM unnest(${endpointIds}::uuid[]) endpoint (id)`;
  return new Map(rows.map(({ id, ...queue }) => [id, queue]));
}
