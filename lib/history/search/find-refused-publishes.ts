import { addMs, DAY } from '@/lib/values/time';
import type { Prisma, Row } from '@/lib/platform/database/database';
import type { Context } from '@/lib/context';

const KEPT_MS = 7 * DAY;
const SHOWN = 20;

export type RefusedPublishView = Omit<Row.RefusedPublish, 'id'> & { id: string };

/** The newest notes that match. The caller has checked that the actor is staff. */
export async function findRefusedPublishes(
  ctx: Context,
  where: Prisma.RefusedPublishWhereInput = {},
): Promise<RefusedPublishView[]> {
  const notes = await ctx.db.refusedPublish.findMany({
    where: { ...where, at: { gte: addMs(ctx.clock.now(), -KEPT_MS) } },
    orderBy: { id: 'desc' },
    take: SHOWN,
  });
  return notes.map((note) => ({ ...note, id: String(note.id) }));
}
