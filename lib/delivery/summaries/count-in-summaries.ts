import type { RawSql } from '@/lib/platform/database/database';
import { jsonRows } from '@/lib/platform/database/json-rows';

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
