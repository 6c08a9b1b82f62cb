// Why an event was filtered out. The condition is that of the moment, and the values are read from
// the event each time, so that erasing the event leaves none.
import { ERASED_DATA } from '@/lib/delivery';
import type { Queryable } from '@/lib/platform/database/database';
import { groupBy } from '@/lib/values/group-by';
import { EventFields } from './event-fields';
import { leavesOf, parseFilter, type Condition } from './parse-filter';

const MAX_SHOWN_LENGTH = 200;

export interface FoundValue {
  path: string;
  /** As JSON, cut short if it is long. Several values are a list. Null if the field is missing. */
  value: string | null;
}

export type FilterReason =
  /** The endpoint's, of which the event had none. */
  | { channels: string[] }
  /** The first that failed, as a filter's text. `found` is null once the data has been erased. */
  | { condition: string; found: FoundValue[] | null };

interface Filtered {
  eventId: string;
  endpointId: string;
  unmetCondition: number | null;
  filter: string | null;
  channels: string[];
}

function show(written: string[]): string | null {
  const json = written.length > 1 ? `[${written.join(',')}]` : written[0];
  if (json === undefined || json.length <= MAX_SHOWN_LENGTH) return json ?? null;
  return `${json.slice(0, MAX_SHOWN_LENGTH).toWellFormed()}…`;
}

function explainCondition(condition: Condition, fields: EventFields | null): FilterReason {
  const paths = [...new Set(leavesOf([condition]).map(({ path }) => path))];
  const found = fields && paths.map((path) => ({ path, value: show(fields.writtenAt(path)) }));
  return { condition: condition.json, found };
}

function readFiltered(db: Queryable, eventIds: string[]): Promise<Filtered[]> {
  return db.$queryRaw<Filtered[]>`
    SELECT event_id AS "eventId", endpoint_id AS "endpointId", unmet_condition::int AS "unmetCondition",
      chosen.filter, chosen.channels
    FROM stored_outcomes outcome
    CROSS JOIN LATERAL (
      SELECT filter, channels FROM endpoints
      WHERE id = outcome.endpoint_id AND filter_revision = outcome.filter_revision
      UNION ALL
      SELECT filter, channels FROM past_filters
      WHERE endpoint_id = outcome.endpoint_id AND revision = outcome.filter_revision
    ) chosen
    WHERE event_id = ANY(${eventIds}::text[]) AND decision = 'filtered'`;
}

/** By the event's id, and then by the endpoint's. */
export async function explainFiltered(
  db: Queryable,
  events: readonly { id: string; data: string }[],
): Promise<Map<string, Map<string, FilterReason>>> {
  const ids = events.map(({ id }) => id);
  const rows = groupBy(ids.length > 0 ? await readFiltered(db, ids) : [], (row) => row.eventId);
  const parsed = new Map<string, Condition[]>();

  function explain(row: Filtered, fields: EventFields | null): FilterReason {
    const { filter, channels, unmetCondition } = row;
    if (filter === null || unmetCondition === null) return { channels };
    const conditions = parsed.get(filter) ?? parseFilter(filter);
    parsed.set(filter, conditions);
    return explainCondition(conditions[unmetCondition] as Condition, fields);
  }

  return new Map(
    events.map(({ id, data }) => {
      const fields = data === ERASED_DATA ? null : new EventFields(data);
      const own = rows.get(id) ?? [];
      return [id, new Map(own.map((row) => [row.endpointId, explain(row, fields)]))];
    }),
  );
}
