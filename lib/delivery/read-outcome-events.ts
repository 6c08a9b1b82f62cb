import type { EventRecord } from '@/lib/destinations/message';
import type { Prisma, RawSql } from '@/lib/platform/database/database';

export interface ReceivedEvent extends EventRecord {
  receivedAt: Date;
}

export interface Portion {
  events: number;
  /** No further event is read once this many bytes are. */
  bytes: number;
}

/** The oldest events whose outcome at an endpoint meets a condition. */
export function readOutcomeEvents(
  tx: RawSql,
  endpointId: string,
  condition: Prisma.Sql,
  portion: Portion,
): Promise<ReceivedEvent[]> {
  return tx.$queryRaw`
    SELECT id, type, at, data, received_at AS "receivedAt"
    FROM (
      SELECT event.*, sum(octet_length(data)) OVER (ROWS UNBOUNDED PRECEDING) AS bytes
      FROM (
        SELECT event_id FROM outcomes
        WHERE endpoint_id = ${endpointId}::uuid AND ${condition}
        ORDER BY event_id
        LIMIT ${portion.events}
      ) outcome
      CROSS JOIN LATERAL (
        SELECT id, type, at, data, received_at FROM events WHERE id = outcome.event_id LIMIT 1
      ) event
    ) sized
    WHERE bytes - octet_length(data) < ${portion.bytes}`;
}
