// Which events Replay may send to an endpoint: those that it takes today, and that are not withdrawn.
import { isWithdrawnSql } from '@/lib/delivery';
import { takesEvent, type JudgedEvent } from '@/lib/filters';
import { Prisma, type Queryable, type Row } from '@/lib/platform/database/database';
import { selectedIds } from '../selected-events';
import { hasTypeSql, narrow, type Selected } from '../selection';

const { sql } = Prisma;

/** Their data may be large. */
const JUDGED_AT_ONCE = 250;

export async function keepTaken(
  db: Queryable,
  endpoint: Row.Endpoint,
  ids: readonly string[],
): Promise<string[]> {
  const taken: string[] = [];
  for (let start = 0; start < ids.length; start += JUDGED_AT_ONCE) {
    const events = await db.$queryRaw<(JudgedEvent & { id: string })[]>`
      SELECT id, type, coalesce(channels, '{}') AS channels,
        CASE WHEN ${endpoint.filter !== null} THEN data ELSE '{}' END AS data
      FROM events WHERE id = ANY(${ids.slice(start, start + JUDGED_AT_ONCE)}::text[])`;
    taken.push(...events.filter((event) => takesEvent(endpoint, event)).map(({ id }) => id));
  }
  return taken;
}

/** Only an endpoint with a filter or channels has each of the selected events read and judged. */
export async function narrowToTaken(
  db: Queryable,
  endpoint: Row.Endpoint,
  selected: Selected,
): Promise<Selected> {
  const { eventTypes, channels, filter } = endpoint;
  const kept = narrow(selected, sql`NOT ${isWithdrawnSql(sql`events.id`)}`);
  const ofTypes = eventTypes.length === 0 ? kept : narrow(kept, hasTypeSql(eventTypes));
  if (filter === null && channels.length === 0) return ofTypes;

  const ids = await keepTaken(db, endpoint, await selectedIds(db, ofTypes));
  return { ...selected, where: sql`events.id = ANY(${ids}::text[])` };
}
