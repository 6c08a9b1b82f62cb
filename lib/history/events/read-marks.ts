import { can, type Actor } from '@/lib/access';
import type { Queryable, Row } from '@/lib/platform/database/database';
import { groupBy } from '@/lib/values/group-by';
import type { EventView, Mark } from '../history';

export type Marks = Pick<EventView, 'withdrawn' | 'erased'>;

/** The vendor's staff and keys are named only to the vendor, and to those who read the audit log. */
function maySeeWho(reader: Actor | undefined, organizationId: number): boolean {
  if (reader === undefined) return false;
  if (reader.kind === 'key') return reader.organizationId === null;
  return can(reader, 'read_audit_log', organizationId);
}

/** By id, of those among the events that are withdrawn. */
export async function readMarks(
  db: Queryable,
  eventIds: readonly string[],
  reader?: Actor,
): Promise<Map<string, Marks>> {
  const rows = await db.withdrawal.findMany({
    where: { eventId: { in: [...eventIds] } },
    orderBy: [{ at: 'asc' }, { erases: 'asc' }],
  });

  function toMark(row: Row.Withdrawal | undefined): Mark | null {
    if (row === undefined) return null;
    return { at: row.at, by: maySeeWho(reader, row.organizationId) ? row.actorLabel : null };
  }

  const marks = new Map<string, Marks>();
  for (const [id, own] of groupBy(rows, (row) => row.eventId)) {
    marks.set(id, { withdrawn: toMark(own[0]), erased: toMark(own.find((row) => row.erases)) });
  }
  return marks;
}
