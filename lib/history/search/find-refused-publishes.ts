import { readListing, type Listing } from '@/lib/values/page';
import { addMs, DAY } from '@/lib/values/time';
import { Prisma, type Row } from '@/lib/platform/database/database';
import { toReference } from '@/lib/publishing';
import type { Context } from '@/lib/context';
import { countRows } from '../newest-ids';
import { folded } from './find-organizations';

const { sql } = Prisma;

const KEPT_MS = 7 * DAY;
const PAGE_SIZE = 20;

export type RefusedPublishView = Omit<Row.RefusedPublish, 'id'> & { id: string };

/**
 * Holds for the notes that name the term, or one of the organizations of the subquery. Case and
 * spaces do not count, as the wrong ones may be why the publish was refused.
 */
export function mentions(term: string, organizationIds: Prisma.Sql): Prisma.Sql {
  return sql`(
    EXISTS (
      SELECT FROM unnest(refs || organization || idempotency_key) label
      WHERE ${folded(sql`btrim(label)`)} = ${folded(sql`${toReference(term)}::text`)}
    )
    OR (product_id, lower(btrim(organization))) IN (
      SELECT product_id, lower(unnest(ARRAY[external_id, uid])) FROM organizations
      WHERE id IN (${organizationIds})
    )
  )`;
}

/** Newest first. The caller has checked that the actor is staff. */
export async function findRefusedPublishes(
  ctx: Context,
  page: number,
  condition: Prisma.Sql = sql`true`,
): Promise<Listing<RefusedPublishView>> {
  const since = addMs(ctx.clock.now(), -KEPT_MS);
  const notes = sql`FROM refused_publishes WHERE at >= ${since} AND ${condition}`;
  const total = await countRows(ctx.db, notes);
  return readListing(
    { total, page, pageSize: PAGE_SIZE },
    ({ skip, take }) => ctx.db.$queryRaw<RefusedPublishView[]>`
      SELECT id::text, at, product_id AS "productId", environment, organization, type, refs, code,
        idempotency_key AS "idempotencyKey", field, message
      ${notes} ORDER BY refused_publishes.id DESC OFFSET ${skip} LIMIT ${take}`,
  );
}
