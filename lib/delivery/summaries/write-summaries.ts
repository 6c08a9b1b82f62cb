import { groupBy } from '@/lib/values/group-by';
import { newUuid } from '@/lib/values/ids';
import type { SummaryMessage } from '@/lib/destinations';
import { productById, type Product } from '@/lib/catalog';
import type { Closing, Window } from './summary-window';
import type { Queryable, Row, RawSql } from '@/lib/platform/database/database';
import { jsonRows } from '@/lib/platform/database/json-rows';
import type { EndpointWithOrganization } from '@/lib/access';
import type { Context } from '@/lib/context';
import { draftDelivery } from '../draft';
import { queueDeliveries } from '../store/queue';
import { uncountInSummaries } from '../store/withdraw';
import { unsettledSql } from '../store/withdrawals';

export interface EndpointClosing extends Closing {
  endpoint: EndpointWithOrganization;
}

function summaryOf(
  product: Product,
  { from, to }: Window,
  counted: readonly Row.SummaryCount[],
  now: Date,
): SummaryMessage {
  const counts = new Map([...product.eventTypes.keys()].map((type) => [type, 0]));
  for (const { windowFrom, type, count } of counted) {
    if (windowFrom >= from && windowFrom < to) counts.set(type, (counts.get(type) ?? 0) + count);
  }
  return { kind: 'summary', id: newUuid(now), from, to, counts };
}

/**
 * Turns the counts of closed windows into deliveries, and opens each endpoint's next window.
 * Call it under the organizations' locks.
 */
export async function writeSummaries(
  ctx: Context,
  tx: Queryable,
  closings: readonly EndpointClosing[],
  now: Date,
): Promise<void> {
  // An operation's steps may not have come to these yet.
  const organizationIds = closings.map(({ endpoint }) => endpoint.organizationId);
  await uncountInSummaries(tx, unsettledSql(organizationIds));

  const nextWindows = jsonRows(
    closings.map(({ endpoint, next }) => ({ id: endpoint.id, ...next })),
    { id: 'uuid', from: 'timestamptz', to: 'timestamptz' },
  );
  const counted = await tx.$queryRaw<Row.SummaryCount[]>`
    WITH opened AS (
      UPDATE endpoints SET window_from = next."from", window_to = next."to"
      FROM ${nextWindows} next
      WHERE endpoints.id = next.id
      RETURNING next.*
    )
    DELETE FROM summary_counts USING opened
    WHERE endpoint_id = opened.id AND window_from < opened."from"
    RETURNING endpoint_id AS "endpointId", window_from AS "windowFrom", type, count`;
  const countsByEndpoint = groupBy(counted, (row) => row.endpointId);

  const drafts = closings.flatMap(({ endpoint, closed }) => {
    const product = productById(ctx.products, endpoint.organization.productId);
    const counts = countsByEndpoint.get(endpoint.id) ?? [];
    return closed.map((window) =>
      draftDelivery(ctx, product, endpoint, summaryOf(product, window, counts, now), now),
    );
  });
  await queueDeliveries(ctx, tx, drafts, 'new', now);
}

interface Summarized {
  endpointId: string;
  type: string;
  /** The start of the window. */
  since?: Date;
}

/** Call it under the organization's lock, which keeps the windows from closing meanwhile. */
export async function countInSummaries(tx: RawSql, events: readonly Summarized[]): Promise<void> {
  if (events.length === 0) return;
  await tx.$executeRaw`
    INSERT INTO summary_counts AS old (endpoint_id, window_from, type, count)
    SELECT "endpointId", since, type, count(*)
    FROM ${jsonRows(events, { endpointId: 'uuid', since: 'timestamptz', type: 'text' })} event
    GROUP BY 1, 2, 3
    ON CONFLICT (endpoint_id, window_from, type) DO UPDATE SET count = old.count + excluded.count`;
}
