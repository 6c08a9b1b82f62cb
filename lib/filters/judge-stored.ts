// Holds stored events against a filter, for those who select events in SQL. The filter itself is
// never put into SQL, where it would be a second rule, and one that rounds or refuses some data.
import { Prisma, type RawSql, type Row } from '@/lib/platform/database/database';
import { eventIdFloor } from '@/lib/values/ids';
import { addMs, MINUTE } from '@/lib/values/time';
import { passesFilter } from './takes-event';

const EVENTS_AT_ONCE = 100;
/** A page that counts what was missed asks about the same events every few seconds. */
const MAX_KEPT_VERDICTS = 200_000;
/** Two servers' clocks may differ. */
const CLOCK_MARGIN_MS = 5 * MINUTE;

const kept = { byFilter: new Map<string, Map<string, boolean>>(), count: 0 };

function verdictsOf(filter: string): Map<string, boolean> {
  if (kept.count > MAX_KEPT_VERDICTS) {
    kept.byFilter.clear();
    kept.count = 0;
  }
  const verdicts = kept.byFilter.get(filter) ?? new Map<string, boolean>();
  kept.byFilter.set(filter, verdicts);
  return verdicts;
}

async function findPassing(db: RawSql, filter: string, ids: string[]): Promise<string[]> {
  if (ids.length === 0) return ids;
  const verdicts = verdictsOf(filter);
  const unknown = ids.filter((id) => !verdicts.has(id));
  for (let start = 0; start < unknown.length; start += EVENTS_AT_ONCE) {
    const events = await db.$queryRaw<{ id: string; data: string }[]>`
      SELECT id, data FROM events
      WHERE id = ANY(${unknown.slice(start, start + EVENTS_AT_ONCE)}::text[])`;
    for (const event of events) verdicts.set(event.id, passesFilter(filter, event));
    kept.count += events.length;
  }
  return ids.filter((id) => verdicts.get(id));
}

/**
 * A condition on `event_id` that holds for those of `rows` that pass the endpoint's present filter.
 * They must be events that it once took, so only those from before its last change need judging.
 * With `enough`, rows are judged in their order until so many have passed, and later ones may fail.
 */
export async function stillPassesSql(
  db: RawSql,
  { filter, filterChangedAt }: Row.Endpoint,
  rows: Prisma.Sql,
  enough = Infinity,
): Promise<Prisma.Sql> {
  if (filter === null || filterChangedAt === null) return Prisma.sql`true`;
  const firstSureId = eventIdFloor(addMs(filterChangedAt, CLOCK_MARGIN_MS));
  const isSure = Prisma.sql`(event_id IS NULL OR event_id >= ${firstSureId})`;

  for (let limit = enough; ; limit *= 4) {
    const [{ count, ids }] = await db.$queryRaw<[{ count: number; ids: string[] }]>`
      SELECT count(*)::int AS count,
        coalesce(array_agg(event_id) FILTER (WHERE NOT ${isSure}), '{}') AS ids
      FROM (SELECT event_id FROM (${rows}) every LIMIT ${limit === Infinity ? null : limit}) first`;
    const passing = await findPassing(db, filter, ids);
    if (count < limit || count - ids.length + passing.length >= enough) {
      return Prisma.sql`(${isSure} OR event_id = ANY(${passing}::text[]))`;
    }
  }
}
