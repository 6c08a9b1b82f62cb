// What `ordered` means for those outside the scheduler: a change of it, and batches made elsewhere.
import type { Context } from '@/lib/context';
import type { EventRecord } from '@/lib/destinations';
import { Prisma, type Queryable, type RawSql, type Row } from '@/lib/platform/database/database';
import { reviseLane } from './changes';
import { freeSome, holdSome, numberOfEventSql } from './store/hold';
import { lockAsHolder, type HeldLane } from './store/locks';
import { announce, newsOf } from './store/news';

type Settings = Pick<Row.Endpoint, 'id' | 'organizationId' | 'ordered' | 'mode'>;

/** As `takesTurnsSql` has it. */
export function takesTurns({ ordered, mode }: { ordered: boolean; mode: string }): boolean {
  return ordered && mode !== 'poll';
}

/**
 * After a change of settings, under `lockEndpoint`. A queue can be too deep to change here, so the
 * worker does that in steps, and sends nothing meanwhile.
 */
export async function askForSorting(
  ctx: Context,
  tx: Queryable,
  before: Settings,
  after: Settings,
): Promise<void> {
  const hasNewMode = after.ordered && after.mode !== before.mode;
  if (after.ordered === before.ordered && !hasNewMode) return;

  const { id: endpointId, organizationId } = after;
  await reviseLane(ctx, tx, after, { needsSorting: true });
  // A worker reads the settings only of an endpoint that seems to have something due.
  await announce(ctx, tx, newsOf([{ endpointId, organizationId }], 'new', ctx.clock.now()));
}

/** One step of that. Returns whether another should follow. */
export function sortSome(ctx: Context, lane: HeldLane): Promise<boolean> {
  return ctx.db.$transaction(async (tx) => {
    const locked = await lockAsHolder(tx, lane);
    if (locked === null) return false;
    const mayBeMore = locked.endpoint.ordered
      ? await holdSome(tx, lane.id)
      : await freeSome(tx, lane.id, ctx.clock.now());
    if (!mayBeMore) await reviseLane(ctx, tx, lane, { needsSorting: false });
    return mayBeMore;
  });
}

/** Events that are to be cut into batches for an endpoint, in the order that it takes them in. */
export async function arrangeFor(
  db: RawSql,
  endpoint: Pick<Row.Endpoint, 'ordered'>,
  events: readonly EventRecord[],
): Promise<readonly EventRecord[]> {
  if (!endpoint.ordered) return events;
  const byId = new Map(events.map((event) => [event.id, event]));
  const rows = await db.$queryRaw<{ id: string }[]>`
    SELECT event_id AS id FROM unnest(${[...byId.keys()]}::text[]) event_id
    ORDER BY ${numberOfEventSql(Prisma.sql`event_id`)}, event_id COLLATE "C"`;
  return rows.flatMap(({ id }) => byId.get(id) ?? []);
}
