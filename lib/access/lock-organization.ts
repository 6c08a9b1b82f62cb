import { notFound } from '@/lib/values/refusal';
import type { Queryable } from '@/lib/platform/database/database';

/**
 * Publishes and changes within an organization take turns on its row, so no event slips past a
 * pause and no limit is passed by a race. Locks are always taken in this order: organization,
 * lane, then anything else.
 */
export async function lockOrganization(tx: Queryable, id: number): Promise<void> {
  const rows = await tx.$queryRaw<{ id: number }[]>`
    SELECT id FROM organizations WHERE id = ${id} FOR NO KEY UPDATE`;
  if (rows.length === 0) throw notFound('organization');
}
