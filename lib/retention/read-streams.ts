// Events and deliveries are indexed by (owner, state, type, id). The rows that share the first
// three form a stream, oldest first, so pruning never walks over rows that are not yet due.
import { Prisma, type Queryable } from '@/lib/platform/database/database';

export interface Stream {
  organizationId: number;
  productId: string;
  endpointId: string | null;
  /** The environment of events, or the status of deliveries. */
  state: string;
  type: string;
  oldestId: string;
}

const layouts = {
  events: { key: 'organization_id, environment, type', endpoint: 'NULL', state: 'environment' },
  ended_deliveries: { key: 'endpoint_id, status, type', endpoint: 'endpoint_id', state: 'status' },
};

/** Hops through the index, with one probe for each stream. */
export function readStreams(db: Queryable, name: keyof typeof layouts): Promise<Stream[]> {
  const { raw } = Prisma;
  const { key, endpoint, state } = layouts[name];
  const columns = raw(name === 'events' ? `${key}, id` : `${key}, id, organization_id`);
  const previousKey = raw(key.replaceAll(/\w+/g, 'stream.$&'));

  return db.$queryRaw`
    WITH RECURSIVE stream AS (
      (SELECT ${columns} FROM ${raw(name)} ORDER BY ${raw(key)}, id LIMIT 1)
      UNION ALL
      SELECT next.* FROM stream, LATERAL (
        SELECT ${columns} FROM ${raw(name)}
        WHERE (${raw(key)}) > (${previousKey})
        ORDER BY ${raw(key)}, id LIMIT 1
      ) next
    )
    SELECT organization_id AS "organizationId", product_id AS "productId",
           ${raw(endpoint)}::text AS "endpointId", ${raw(state)}::text AS state, type,
           stream.id::text AS "oldestId"
    FROM stream JOIN organizations ON organizations.id = organization_id`;
}
