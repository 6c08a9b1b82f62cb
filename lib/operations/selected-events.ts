// The events of an operation. They are listed by id when it starts, so it takes nothing that comes
// later, and what was searched for, which may be personal data, is never stored.
import { readEvents, withoutData, type EventView, type WithoutData } from '@/lib/history';
import { Prisma, type Queryable, type Row } from '@/lib/platform/database/database';
import { Refusal } from '@/lib/values/refusal';
import type { Selected } from './selection';

/** They are listed before the caller gets an answer, which must not take long. */
const MAX_EVENTS = 1_000_000;
const SAMPLE_SIZE = 5;

export interface Preview {
  count: number;
  /** The newest few. */
  sample: WithoutData<EventView>[];
}

export interface PinnedEvent {
  eventId: string;
  organizationId: number;
}

function refuseIfTooMany(count: number): void {
  if (count <= MAX_EVENTS) return;
  throw new Refusal(
    'invalid_request',
    `More than ${MAX_EVENTS} events are selected. Split the selection with from and to.`,
    { reason: 'selection_too_large', values: { max: MAX_EVENTS } },
  );
}

function selectedRowsSql({ where }: Selected): Prisma.Sql {
  return Prisma.sql`
    SELECT events.id, events.organization_id FROM events WHERE ${where} LIMIT ${MAX_EVENTS + 1}`;
}

export async function selectedIds(db: Queryable, selected: Selected): Promise<string[]> {
  const [{ ids }] = await db.$queryRaw<[{ ids: string[] }]>`
    SELECT ARRAY(SELECT id FROM (${selectedRowsSql(selected)}) selected) AS ids`;
  refuseIfTooMany(ids.length);
  return ids;
}

async function readSample(db: Queryable, ids: string[]): Promise<Preview['sample']> {
  return (await readEvents(db, ids)).map(withoutData);
}

export async function previewEvents(db: Queryable, selected: Selected): Promise<Preview> {
  const [{ count, ids }] = await db.$queryRaw<[{ count: number; ids: string[] }]>`
    WITH selected AS MATERIALIZED (${selectedRowsSql(selected)})
    SELECT (SELECT count(*)::int FROM selected) AS count,
      ARRAY(SELECT id FROM selected ORDER BY id DESC LIMIT ${SAMPLE_SIZE}) AS ids`;
  refuseIfTooMany(count);
  return { count, sample: await readSample(db, ids) };
}

/** The sample alone, for an operation that counts in its own way. */
export async function sampleEvents(db: Queryable, { where }: Selected): Promise<Preview['sample']> {
  const rows = await db.$queryRaw<{ id: string }[]>`
    WITH selected AS MATERIALIZED (SELECT events.id FROM events WHERE ${where})
    SELECT id FROM selected ORDER BY id DESC LIMIT ${SAMPLE_SIZE}`;
  return readSample(
    db,
    rows.map(({ id }) => id),
  );
}

/** Returns how many events the operation has. */
export async function pinEvents(
  tx: Queryable,
  operationId: string,
  selected: Selected,
): Promise<number> {
  const count = await tx.$executeRaw`
    INSERT INTO operation_events (operation_id, event_id, organization_id)
    SELECT ${operationId}::uuid, id, organization_id FROM (${selectedRowsSql(selected)}) selected`;
  refuseIfTooMany(count);
  return count;
}

/** By organization, and then the oldest first. An event may have been pruned since it was listed. */
export function nextEvents(
  tx: Queryable,
  operation: Row.Operation,
  limit: number,
): Promise<PinnedEvent[]> {
  return tx.$queryRaw<PinnedEvent[]>`
    SELECT event_id AS "eventId", organization_id AS "organizationId" FROM operation_events
    WHERE operation_id = ${operation.id}::uuid
    ORDER BY organization_id, event_id LIMIT ${limit}`;
}

/** Takes off the list, and counts as done, all that `nextEvents` gave up to and including `last`. */
export async function markDoneUpTo(
  tx: Queryable,
  operation: Row.Operation,
  last: PinnedEvent,
): Promise<void> {
  await tx.$executeRaw`
    WITH removed AS (
      DELETE FROM operation_events
      WHERE operation_id = ${operation.id}::uuid
        AND (organization_id, event_id) <= (${last.organizationId}::int, ${last.eventId}::text)
      RETURNING 1
    )
    UPDATE operations SET done = done + (SELECT count(*) FROM removed)
    WHERE id = ${operation.id}::uuid`;
}
